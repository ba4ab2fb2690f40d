//! Commands for the debug console. They bring to every editor what only some have a button for.

use amdgcn_assembler::tokens_of;
use amdgcn_syntax::TokenKind;

use super::Debugger;
use super::forward::Granularity;
use super::variables::Variable;
use crate::breakpoints::{BreakpointGroup, BreakpointRequest, Trigger};
use crate::stack::Viewpoint;

const HELP: &str = "\
v4, v4[17], v[acc+3], exec, out[5], lds[64]   show a register, a lane, an element or the LDS word at a byte address
v4[17] = 1.5                                  set a value
format v4 f16x2                               show it in another format: auto, hex, u32, i32, f32, bf16x2, fp8x4
writer out[5]                                 go to the instruction that wrote it
watch out[5], unwatch                         stop at each store to it; stop watching
back, reverse                                 step back; run backwards";

impl Debugger {
    /// Carries out a command or an assignment, or else evaluates an expression.
    pub fn console(&mut self, line: &str, viewpoint: Viewpoint) -> Result<Variable, String> {
        let answer = |value: &str| Variable { value: value.to_owned(), ..Variable::default() };
        let line = line.trim();
        match line.split_once(char::is_whitespace).unwrap_or((line, "")) {
            ("help" | "?", "") => return Ok(answer(HELP)),
            ("back", "") => self.step_back(viewpoint.wave, Granularity::Line)?,
            ("reverse", "") => self.reverse(),
            ("writer", expression) => self.go_to_writer(expression, viewpoint)?,
            ("format", rest) => {
                let (target, format) = rest.rsplit_once(char::is_whitespace).ok_or("write it as `format v4 hex`")?;
                self.set_format(target, format, viewpoint)?;
                return self.evaluate(target, viewpoint);
            }
            ("watch", expression) => {
                let name = self.data_trigger(expression, viewpoint)?;
                let mut requests = self.breakpoints.requests(BreakpointGroup::Console);
                let trigger = Trigger::Data(name.clone());
                requests.push((
                    None,
                    BreakpointRequest { trigger, condition: None, hit_condition: None, log_message: None },
                ));
                self.set_breakpoints(BreakpointGroup::Console, requests);
                return Ok(answer(&format!("The run stops after each store to {name}.")));
            }
            ("unwatch", "") => drop(self.set_breakpoints(BreakpointGroup::Console, Vec::new())),
            _ => {
                let Some(equals) = tokens_of(line).into_iter().find(|token| token.kind == TokenKind::Equal) else {
                    return self.evaluate(line, viewpoint);
                };
                return self.assign(&line[..equals.span.start as usize], &line[equals.span.end as usize..], viewpoint);
            }
        }
        Ok(answer(""))
    }
}
