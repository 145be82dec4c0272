//! The deploy script and the operator, tested as their author would test them.

mod deploy;
mod operator;
