//! The requests that look at a stopped run or change its values.

use amdgcn_assembler::FileId;
use amdgcn_debugger::{ListedInstruction, Node, Variable, Viewpoint};
use serde_json::{Value, json};

use super::client::Client;
use super::launch::Launched;
use super::protocol::*;

/// The numbers by which the client names frames or variables during one stop. None is used twice, so that one from an
/// earlier stop is refused and never means something else.
pub(super) struct Handles<T> {
    expired: usize,
    current: Vec<T>,
}

impl<T> Default for Handles<T> {
    fn default() -> Handles<T> {
        Handles { expired: 0, current: Vec::new() }
    }
}

impl<T> Handles<T> {
    fn add(&mut self, value: T) -> usize {
        self.current.push(value);
        self.expired + self.current.len()
    }

    pub(super) fn get(&self, handle: usize) -> Result<&T, String> {
        let value = handle.checked_sub(self.expired + 1).and_then(|index| self.current.get(index));
        value.ok_or_else(|| "this belongs to an earlier stop".to_owned())
    }

    pub(super) fn expire(&mut self) {
        self.expired += std::mem::take(&mut self.current).len();
    }
}

pub(super) struct Inspection<'a> {
    pub(super) launched: &'a mut Launched,
    pub(super) client: &'a Client,
    pub(super) frames: &'a mut Handles<Viewpoint>,
    pub(super) nodes: &'a mut Handles<Node>,
}

impl Inspection<'_> {
    pub(super) fn answer(&mut self, request: &Request) -> Answer {
        match &*request.command {
            "stackTrace" => self.stack_trace(request.arguments()?),
            "scopes" => self.scopes(request.arguments()?),
            "variables" => self.variables(request.arguments()?),
            "evaluate" => self.evaluate(request.arguments()?),
            "setVariable" => self.set_variable(request.arguments()?),
            "setExpression" => self.set_expression(request.arguments()?),
            "dataBreakpointInfo" => self.data_breakpoint_info(request.arguments()?),
            "disassemble" => self.disassemble(request.arguments()?),
            "source" => Ok(json!({"content": self.launched.debugger.analysis().file(FileId::MAIN).document.joined()})),
            "amdgcn/goToWrite" => self.go_to_write(request.arguments()?),
            "amdgcn/setFormat" => self.set_format(request.arguments()?),
            "amdgcn/lanes" => self.lanes(request.arguments()?),
            other => Err(format!("amdgcn-ls has no request `{other}`")),
        }
    }

    fn frame(&self, id: Option<usize>) -> Result<Viewpoint, String> {
        id.map_or_else(|| self.launched.debugger.viewpoint(None), |id| self.frames.get(id).copied())
    }

    fn thread(&self, id: Option<u32>) -> Result<Viewpoint, String> {
        self.launched.debugger.viewpoint(id.map(|id| self.launched.wave(id)).transpose()?)
    }

    fn stack_trace(&mut self, arguments: StackTraceArguments) -> Answer {
        let stack = self.launched.debugger.stack(self.launched.wave(arguments.thread_id)?)?;
        let levels = arguments.levels.filter(|&levels| levels > 0).unwrap_or(usize::MAX);
        let frames = stack.iter().skip(arguments.start_frame.unwrap_or(0)).take(levels).map(|frame| {
            let nowhere = || json!({"line": 0, "column": 0});
            let mut object = frame.location.map_or_else(nowhere, |location| self.launched.place(location, self.client));
            object["id"] = json!(self.frames.add(frame.viewpoint));
            object["name"] = json!(frame.name);
            object["instructionPointerReference"] = json!(format!("{:#x}", frame.viewpoint.address()));
            object
        });
        Ok(json!({"stackFrames": Value::from_iter(frames), "totalFrames": stack.len()}))
    }

    fn scopes(&mut self, arguments: ScopesArguments) -> Answer {
        let scopes = self.launched.debugger.scopes(self.frame(Some(arguments.frame_id))?).into_iter().map(|scope| {
            json!({"name": scope.name, "expensive": scope.is_large, "variablesReference": self.nodes.add(scope.node)})
        });
        Ok(json!({"scopes": Value::from_iter(scopes)}))
    }

    /// The keys that a variable, a result and a new value share. The text goes under `text_key`.
    fn describe(&mut self, variable: Variable, text_key: &str) -> Value {
        json!({
            text_key: variable.value,
            "type": variable.type_name.filter(|_| self.client.capabilities.supports_variable_type == Some(true)),
            "variablesReference": variable.children.map_or(0, |node| self.nodes.add(node)),
        })
    }

    fn variables(&mut self, arguments: VariablesArguments) -> Answer {
        let children = self.launched.debugger.children(self.nodes.get(arguments.variables_reference)?)?;
        let variables = children.into_iter().map(|variable| {
            let (name, expression) = (json!(variable.name), json!(variable.expression));
            let mut object = self.describe(variable, "value");
            if expression.is_null() {
                object["presentationHint"] = json!({"attributes": ["readOnly"]});
            }
            (object["name"], object["evaluateName"]) = (name, expression);
            object
        });
        Ok(json!({"variables": Value::from_iter(variables)}))
    }

    fn evaluate(&mut self, arguments: EvaluateArguments) -> Answer {
        let (viewpoint, debugger) = (self.frame(arguments.frame_id)?, &mut self.launched.debugger);
        let variable = match arguments.context.as_deref() {
            // Helix names no context.
            Some("repl") | None => debugger.console(&arguments.expression, viewpoint)?,
            _ => debugger.evaluate(&arguments.expression, viewpoint)?,
        };
        Ok(self.describe(variable, "result"))
    }

    /// The expression for a variable that the client names by its parent.
    fn child(&self, parent: usize, name: &str) -> Result<(String, Viewpoint), String> {
        let parent = self.nodes.get(parent)?;
        let child = self.launched.debugger.children(parent)?.into_iter().find(|child| child.name == name);
        let expression = child.and_then(|child| child.expression);
        Ok((expression.ok_or_else(|| format!("`{name}` is no register and no place in memory"))?, parent.viewpoint))
    }

    fn set_variable(&mut self, arguments: SetVariableArguments) -> Answer {
        let (expression, viewpoint) = self.child(arguments.variables_reference, &arguments.name)?;
        let variable = self.launched.debugger.assign(&expression, &arguments.value, viewpoint)?;
        Ok(self.describe(variable, "value"))
    }

    fn set_expression(&mut self, arguments: SetExpressionArguments) -> Answer {
        let viewpoint = self.frame(arguments.frame_id)?;
        let variable = self.launched.debugger.assign(&arguments.expression, &arguments.value, viewpoint)?;
        Ok(self.describe(variable, "value"))
    }

    fn data_breakpoint_info(&self, arguments: DataBreakpointInfoArguments) -> Answer {
        let named = match arguments.variables_reference.filter(|&parent| parent > 0) {
            Some(parent) => self.child(parent, &arguments.name),
            None => self.frame(arguments.frame_id).map(|viewpoint| (arguments.name, viewpoint)),
        };
        Ok(
            match named.and_then(|(expression, viewpoint)| self.launched.debugger.data_trigger(&expression, viewpoint))
            {
                Ok(name) => json!({"dataId": name, "description": name, "accessTypes": ["write"], "canPersist": true}),
                Err(reason) => json!({"dataId": null, "description": reason}),
            },
        )
    }

    fn disassemble(&self, arguments: DisassembleArguments) -> Answer {
        let start = address(&arguments.memory_reference, arguments.offset)?;
        let (skipped, count) = (arguments.instruction_offset.unwrap_or(0), arguments.instruction_count.into());
        let describe = |listed: Option<ListedInstruction>| match listed {
            Some(listed) => json!({
                "address": format!("{:#x}", listed.address),
                "instructionBytes": Vec::from_iter(listed.bytes.iter().map(|byte| format!("{byte:02x}"))).join(" "),
                "instruction": listed.text,
                "location": self.launched.source(listed.location.file),
                "line": listed.location.line + self.client.first_line(),
            }),
            // The protocol wants exactly as many as were asked for. VS Code passes over those at this address.
            None => json!({"address": "-1", "instruction": "", "presentationHint": "invalid"}),
        };
        Ok(
            json!({"instructions": Value::from_iter(self.launched.debugger.listing(start, skipped, count).into_iter().map(describe))}),
        )
    }

    fn go_to_write(&mut self, arguments: GoToWriteArguments) -> Answer {
        let viewpoint = self.thread(arguments.thread_id)?;
        self.launched.debugger.go_to_writer(&arguments.expression, viewpoint).map(|()| Value::Null)
    }

    fn set_format(&mut self, arguments: SetFormatArguments) -> Answer {
        let viewpoint = self.thread(None)?;
        self.launched.debugger.set_format(&arguments.expression, &arguments.format, viewpoint).map(|()| Value::Null)
    }

    fn lanes(&self, arguments: LanesArguments) -> Answer {
        let table = self.launched.debugger.lanes(&arguments.watched, self.thread(arguments.thread_id)?)?;
        let registers = table
            .registers
            .iter()
            .map(|row| json!({"name": row.name, "format": row.format, "values": row.values, "changed": row.changed}));
        let matrices =
            table.matrices.iter().map(|it| json!({"matrix": it.matrix, "operand": it.operand, "values": it.rows}));
        Ok(json!({
            "wave": table.wave,
            "active": table.active,
            "registers": Value::from_iter(registers),
            "matrices": Value::from_iter(matrices),
        }))
    }
}
