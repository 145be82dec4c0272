//! Runs an expression with the crate `cel`.

mod budget;
mod library;
mod semver;
mod typecheck;
mod unordered;
mod values;

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{Arc, LazyLock},
    thread,
    time::Duration,
};

use cel::{
    Context, Deadline, DeclarationError, Env, ExecutionError, IdedExpr, RuntimeOptions,
    common::types::CelOptional, extensions,
};
use serde_json::Value;

use super::{Expression, any_schema};
use crate::testing::{
    admission::custom::{cache::Cache, node::Node},
    failure::Outcome,
    json::Json,
};

/// The real server stops a rule at a cost of a million, and each step of a loop costs at least one.
const MAX_ITERATIONS: u64 = 1_000_000;
const TIMEOUT: Duration = Duration::from_secs(10);
/// The real server's limit.
const MAX_SOURCE_BYTES: usize = 100_000;
/// In a debug build, the parser overflows a connection's stack before it reaches its own limit on nesting.
const PARSER_STACK_BYTES: usize = 128 << 20;

/// An expression as it was written, and as it is run.
struct Program {
    parsed: IdedExpr,
    metered: IdedExpr,
}

fn environment() -> Result<Arc<Env>, String> {
    static ENVIRONMENT: LazyLock<Result<Arc<Env>, DeclarationError>> = LazyLock::new(|| {
        let mut env = Env::stdlib();
        env.set_options(RuntimeOptions::default().with_max_iterations(MAX_ITERATIONS));
        let libraries = [
            extensions::lists,
            extensions::network,
            extensions::sets,
            extensions::strings,
            extensions::two_var_comprehensions,
            budget::declare,
            library::declare,
        ];
        libraries.into_iter().try_for_each(|declare| declare(&mut env))?;
        Ok(Arc::new(env))
    });
    ENVIRONMENT.clone().map_err(|error| error.to_string())
}

fn compile(source: &str) -> Result<Arc<Program>, String> {
    static CACHE: Cache<Program> = Cache::new();
    if source.len() > MAX_SOURCE_BYTES {
        return Err("the expression is too long".into());
    }
    CACHE.get_or_compile(source, || {
        let (env, source) = (environment()?, source.to_owned());
        let parse = move || env.parser().parse(&source).map_err(|errors| errors.to_string());
        let parser = thread::Builder::new().stack_size(PARSER_STACK_BYTES).spawn(parse);
        let parsed =
            parser.map_err(|error| error.to_string())?.join().map_err(|_| "the parser panicked")??;
        Ok(Program { metered: budget::metered(parsed.clone()), parsed })
    })
}

/// Fails on some of what the real server's compiler refuses.
pub fn check(expression: &Expression, schema: &Value, is_root: bool) -> Result<(), String> {
    typecheck::check(&compile(expression.source)?.parsed, schema, is_root)
}

/// Gives a boolean or a string, or null for anything else. The inner error is one that the real server has too.
pub fn evaluate(expression: &Expression, node: &Node) -> Outcome<Result<Value, String>> {
    let gap = |why: String| expression.gap(node, &why);
    let program = compile(expression.source).map_err(gap)?;
    let deadline = Deadline::after(TIMEOUT);
    let mut context = Context::with_env(environment().map_err(gap)?);
    context.set_interrupt(&deadline);

    let convert = |value| values::convert(node.schema, value, node.path.is_empty()).map_err(gap);
    context.add_variable_as_val("self", convert(node.value)?);
    let old = node.old.filter(|old| !old.is_null() && expression.uses_old_self()).map(convert).transpose()?;
    if expression.is_old_optional {
        context.add_variable_as_val("oldSelf", Box::new(old.map_or_else(CelOptional::none, CelOptional::of)));
    } else if let Some(old) = old {
        context.add_variable_as_val("oldSelf", old);
    }

    budget::reset();
    // A defect in the interpreter must not end the connection without a word.
    let result = panic::catch_unwind(AssertUnwindSafe(|| context.resolve(&program.metered)));
    match result.map_err(|_| gap("the interpreter panicked".into()))? {
        Ok(cel::Value::Bool(holds)) => Ok(Ok(holds.into())),
        Ok(cel::Value::String(text)) => Ok(Ok(text.as_str().into())),
        Ok(_) => Ok(Ok(Value::Null)),
        Err(error) => describe(error, node.schema).map(Err).map_err(gap),
    }
}

/// `Ok` for an error of the rule, and `Err` for one that may be the interpreter's.
fn describe(error: ExecutionError, schema: &Value) -> Result<String, String> {
    use ExecutionError::*;
    let mismatch = match error {
        NoSuchKey(key) => return Ok(format!("no such key: {key}")),
        IndexOutOfBounds(_) => return Ok("index out of bounds".into()),
        DivisionByZero(_) | RemainderByZero(_) => return Ok("division by zero".into()),
        Overflow(..) => return Ok("overflow".into()),
        DuplicateKey(_) => return Ok("repeated key".into()),
        FunctionError { message, .. } => return Ok(message),
        UndeclaredReference(name) => return Err(format!("`{name}` is unknown")),
        InternalError(why) => return Err(why),
        Interrupted | IterationBudgetExceeded { .. } => return Err("it costs too much".into()),
        NoSuchOverload(overload) => overload.to_string(),
        // The others print values, which may be credentials.
        _ => "no such overload".into(),
    };
    // The real server has checked the types beforehand, wherever the schema gives them.
    if any_schema(schema, |schema| !schema.has("/type")) { Ok(mismatch) } else { Err(mismatch) }
}
