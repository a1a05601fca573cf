//! Wasmtime looks at the clock when a function or a loop begins. Host calls in a row, or the way back
//! from deep recursion, pass neither, and could hold a thread for hours. So an empty loop goes before
//! each call that may reach the host, and before each way out of a long function.

use anyhow::{Context, Result};
use wasm_encoder::{BlockType, CodeSection, Component, ComponentSectionId, Encode, InstructionSink, Module, Section};
use wasmparser::{Encoding, FunctionBody, Operator, Parser, Payload, TypeRef};

/// The stack has room for too few shorter ones to matter.
const LONG_BYTES: usize = 1024;

pub fn add(component: &[u8]) -> Result<Vec<u8>> {
    // The component so far, and what is nested in it.
    let mut open: Vec<Vec<u8>> = Vec::new();
    let (mut imported, mut code, mut functions) = (0, CodeSection::new(), 0);
    for payload in Parser::new(0).parse_all(component) {
        let payload = payload?;
        let (id, contents) = match &payload {
            Payload::Version { encoding, .. } => {
                open.push(if *encoding == Encoding::Module { Module::HEADER } else { Component::HEADER }.into());
                imported = 0;
                continue;
            }
            Payload::ModuleSection { .. } | Payload::ComponentSection { .. } => continue,
            Payload::CodeSectionStart { count, .. } => {
                (code, functions) = (CodeSection::new(), *count);
                continue;
            }
            Payload::CodeSectionEntry(body) => {
                if code.raw(&with_checkpoints(body, imported)?).len() == functions {
                    code.append_to(open.last_mut().context("code outside a module")?);
                }
                continue;
            }
            Payload::End(_) if open.len() == 1 => break,
            Payload::End(_) => {
                let nested = open.pop().unwrap_or_default();
                let is_component = Parser::is_component(&nested);
                let id = if is_component { ComponentSectionId::Component } else { ComponentSectionId::CoreModule };
                (id.into(), std::borrow::Cow::Owned(nested))
            }
            other => {
                let (id, range) = other.as_section().context("an unknown section")?;
                (id, component[range].into())
            }
        };
        if let Payload::ImportSection(section) = payload {
            for import in section.into_imports() {
                imported += u32::from(matches!(import?.ty, TypeRef::Func(_) | TypeRef::FuncExact(_)));
            }
        }
        let outer = open.last_mut().context("a section outside a component")?;
        outer.push(id);
        contents[..].encode(outer);
    }
    open.pop().context("it is empty")
}

/// The functions below `imported` are imports.
fn with_checkpoints(body: &FunctionBody, imported: u32) -> Result<Vec<u8>> {
    use Operator::*;
    let (bytes, start) = (body.as_bytes(), body.range().start);
    let (mut patched, mut copied, mut has_called) = (Vec::with_capacity(bytes.len()), 0, false);
    let mut depth = 0;
    for operator in body.get_operators_reader()?.into_iter_with_offsets() {
        let (operator, offset) = operator?;
        let may_reach_host = match operator {
            Call { function_index } | ReturnCall { function_index } => Some(function_index < imported),
            CallIndirect { .. } | ReturnCallIndirect { .. } | CallRef { .. } | ReturnCallRef { .. } => Some(true),
            _ => None,
        };
        // The function's own start covers its first call.
        let follows_call = may_reach_host.is_some_and(|may| std::mem::replace(&mut has_called, true) && may);
        if may_leave(&operator, &mut depth) && bytes.len() > LONG_BYTES || follows_call {
            patched.extend(&bytes[copied..offset - start]);
            copied = offset - start;
            InstructionSink::new(&mut patched).loop_(BlockType::Empty).end();
        }
    }
    patched.extend(&bytes[copied..]);
    Ok(patched)
}

/// `depth` counts the open blocks.
fn may_leave(operator: &Operator, depth: &mut u32) -> bool {
    use Operator::*;
    match operator {
        Block { .. } | Loop { .. } | If { .. } | TryTable { .. } => {
            *depth += 1;
            false
        }
        End => std::mem::replace(depth, depth.saturating_sub(1)) == 0,
        Br { relative_depth }
        | BrIf { relative_depth }
        | BrOnNull { relative_depth }
        | BrOnNonNull { relative_depth }
        | BrOnCast { relative_depth, .. }
        | BrOnCastFail { relative_depth, .. } => relative_depth == depth,
        BrTable { targets } => {
            targets.default() == *depth || targets.targets().any(|it| it.is_ok_and(|it| it == *depth))
        }
        Return | Throw { .. } | ThrowRef => true,
        _ => false,
    }
}
