//! A limit on the memory that an expression takes.
//!
//! The real server refuses a definition by the estimated cost of its rules. The fake has no estimate, and a
//! chain of loops can double a value at each link, so it counts whatever goes into a larger value.

use std::cell::Cell;

use cel::{
    DeclarationError, Env, ExecutionError, IdedExpr,
    common::{
        ast::{CallExpr, EntryExpr, Expr, operators},
        types::{CelBytes, CelList, CelMap, CelOptional, CelString, DYN_TYPE},
        value::{CowVal, Val},
    },
};

const MAX_BYTES: usize = 64 << 20;
/// About what a value takes besides its contents.
const VALUE_BYTES: usize = 16;
/// No rule can spell these names. The first is what `transformMap` expands to.
const MAP_INSERT: &str = "cel.@mapInsert";
const CHARGE: &str = "@charge";
pub const JOIN: &str = "@join";
pub const REPLACE: &str = "@replace";

thread_local! {
    static SPENT: Cell<usize> = const { Cell::new(0) };
}

pub fn reset() {
    SPENT.set(0);
}

pub fn spend(bytes: usize) -> Result<(), ExecutionError> {
    SPENT.set(SPENT.get().saturating_add(bytes));
    if SPENT.get() > MAX_BYTES { Err(ExecutionError::Interrupted) } else { Ok(()) }
}

pub fn declare(env: &mut Env) -> Result<(), DeclarationError> {
    env.add_overload(CHARGE, CHARGE, vec![DYN_TYPE], charge)
}

fn charge<'b, 'v>(mut args: Vec<CowVal<'b, 'v>>) -> Result<CowVal<'b, 'v>, ExecutionError> {
    let value = args.pop().ok_or(ExecutionError::MissingArgumentOrTarget)?;
    spend(size(value.as_ref())).map(|()| value)
}

fn size(value: &dyn Val) -> usize {
    let contents = (value.downcast_ref::<CelString>().map(|text| text.len()))
        .or_else(|| Some(value.downcast_ref::<CelBytes>()?.len()))
        .or_else(|| Some(value.downcast_ref::<CelList>()?.iter().map(|item| size(item.as_ref())).sum()))
        .or_else(|| Some(value.downcast_ref::<CelMap>()?.values().map(|item| size(item.as_ref())).sum()))
        .or_else(|| value.downcast_ref::<CelOptional>()?.inner().map(size));
    VALUE_BYTES + contents.unwrap_or_default()
}

/// The same expression, which spends from the budget as it runs.
pub fn metered(mut expression: IdedExpr) -> IdedExpr {
    meter(&mut expression, false);
    expression
}

fn meter(node: &mut IdedExpr, is_kept: bool) {
    match &mut node.expr {
        Expr::Call(call) => {
            let keeps = matches!(call.func_name.as_str(), operators::ADD | MAP_INSERT);
            call.args.iter_mut().for_each(|argument| meter(argument, keeps));
            call.target.iter_mut().for_each(|target| meter(target, false));
            // These two multiply sizes, so the library's own spend before they allocate.
            match call.func_name.as_str() {
                "join" => call.func_name = JOIN.into(),
                "replace" => call.func_name = REPLACE.into(),
                _ => {}
            }
        }
        Expr::Comprehension(each) => {
            for part in [
                &mut each.iter_range,
                &mut each.accu_init,
                &mut each.loop_cond,
                &mut each.loop_step,
                &mut each.result,
            ] {
                meter(part, false);
            }
        }
        Expr::Select(select) => meter(&mut select.operand, false),
        Expr::Map(map) => {
            for entry in &mut map.entries {
                if let EntryExpr::MapEntry(entry) = &mut entry.expr {
                    [&mut entry.key, &mut entry.value].into_iter().for_each(|part| meter(part, true));
                }
            }
        }
        // The interpreter builds a loop's result in place only if these two stay as they are.
        Expr::List(list) => return list.elements.iter_mut().for_each(|item| meter(item, true)),
        Expr::Ident(name) if name.starts_with('@') => return,
        _ => {}
    }
    if is_kept {
        let args = vec![std::mem::take(node)];
        node.expr = Expr::Call(CallExpr { func_name: CHARGE.into(), target: None, args });
    }
}
