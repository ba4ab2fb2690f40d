//! The tree of values that an editor shows beside the code.

use std::ops::Range;

use amdgcn_emulator::Region;
use amdgcn_isa::{Register, RegisterFile};

use super::Debugger;
use crate::code::{is_vector, singles};
use crate::expression::Expression;
use crate::scene::{Bits, Scene, Storage, Subject};
use crate::shape::Shape;
use crate::stack::Viewpoint;

/// An array with more elements is shown as slices, each of which opens to this many children at most.
const MOST_CHILDREN: u64 = 64;

/// Something that has children.
#[derive(Clone, Debug)]
pub struct Node {
    pub viewpoint: Viewpoint,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    Operands,
    Wave,
    Scalars,
    Vectors,
    LoadsInFlight,
    Memory,
    Subject(Subject),
    Slice(Subject, Region, Range<u64>),
    /// An expression with a value for each lane.
    Lanes(Expression),
}

#[derive(Clone, Debug)]
pub struct Scope {
    pub name: &'static str,
    pub node: Node,
    /// It has so many variables that an editor should not fetch them unasked.
    pub is_large: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Variable {
    pub name: String,
    pub value: String,
    pub type_name: Option<String>,
    /// Evaluating this gives the variable again, and assigning to it sets the variable.
    pub expression: Option<String>,
    pub children: Option<Node>,
}

fn plain(name: impl Into<String>, value: impl Into<String>) -> Variable {
    Variable { name: name.into(), value: value.into(), ..Variable::default() }
}

impl Debugger {
    pub fn scopes(&self, viewpoint: Viewpoint) -> Vec<Scope> {
        let scope = |name: &'static str, content: Content| Scope {
            name,
            is_large: matches!(content, Content::Scalars | Content::Vectors),
            node: Node { viewpoint, content },
        };
        vec![
            scope("Operands", Content::Operands),
            scope("Wave", Content::Wave),
            scope("Scalar registers", Content::Scalars),
            scope("Vector registers", Content::Vectors),
            scope("Loads in flight", Content::LoadsInFlight),
            scope("Memory", Content::Memory),
        ]
    }

    pub fn children(&self, node: &Node) -> Result<Vec<Variable>, String> {
        let tree = Tree { scene: self.scene(node.viewpoint.wave)?, viewpoint: node.viewpoint };
        Ok(match &node.content {
            Content::Operands => tree.operands(),
            Content::Wave => tree.wave(),
            Content::Scalars => tree.files([RegisterFile::Sgpr, RegisterFile::Ttmp]),
            Content::Vectors => tree.files([RegisterFile::Vgpr, RegisterFile::Agpr]),
            Content::LoadsInFlight => tree.loads_in_flight(),
            Content::Memory => tree.memory(),
            Content::Subject(subject) => tree.parts(*subject),
            Content::Slice(subject, region, indices) => tree.elements(*subject, *region, indices.clone()),
            Content::Lanes(expression) => tree.lanes_of(expression),
        })
    }

    pub fn evaluate(&self, text: &str, viewpoint: Viewpoint) -> Result<Variable, String> {
        let tree = Tree { scene: self.scene(viewpoint.wave)?, viewpoint };
        let expression = self.expression(text, viewpoint)?;
        if let Some(subject) = tree.scene.subject(&expression)? {
            return Ok(tree.variable(text, subject));
        }
        let variable = plain(text, tree.scene.expression_text(&expression)?);
        Ok(Variable { children: expression.is_per_lane().then(|| tree.node(Content::Lanes(expression))), ..variable })
    }

    /// An operand may also be named as its line has it, with a macro's parameters: `v[\dst]`.
    pub(super) fn expression(&self, text: &str, viewpoint: Viewpoint) -> Result<Expression, String> {
        self.code.parse(text, viewpoint.statement).or_else(|mistake| {
            let operands = self.code.operands_at(viewpoint, self.wave(viewpoint.wave)?.modes());
            let is_meant = |written: &str| written.trim_start_matches('\\') == text.trim().trim_start_matches('\\');
            let operand = operands.iter().find(|it| it.written.is_some_and(|place| is_meant(self.code.text_at(place))));
            operand.map(|operand| Expression::Register(operand.register, None)).ok_or(mistake)
        })
    }

    pub(super) fn subject_of(&self, text: &str, viewpoint: Viewpoint) -> Result<Option<Subject>, String> {
        self.scene(viewpoint.wave)?.subject(&self.expression(text, viewpoint)?)
    }
}

struct Tree<'a> {
    scene: Scene<'a>,
    viewpoint: Viewpoint,
}

impl Tree<'_> {
    fn node(&self, content: Content) -> Node {
        Node { viewpoint: self.viewpoint, content }
    }

    fn variable(&self, name: impl Into<String>, subject: Subject) -> Variable {
        let has_parts = match subject.storage {
            Storage::Register(register, lane) => {
                is_vector(register) && lane.is_none() || register.count > 1 && self.scene.shape(subject) != Shape::Mask
            }
            Storage::Memory(_) => false,
            Storage::Array(region) => self.scene.element_count(region) > 0,
        };
        let expression = self.scene.expression_of(subject.storage);
        Variable {
            type_name: Some(self.scene.type_name(subject)),
            expression: Some(subject.cast.map_or(expression.clone(), |cast| format!("{}({expression})", cast.name()))),
            children: has_parts.then(|| self.node(Content::Subject(subject))),
            ..plain(name, self.scene.text(subject))
        }
    }

    /// Under the name of its expression.
    fn named(&self, subject: Subject) -> Variable {
        self.variable(self.scene.expression_of(subject.storage), subject)
    }

    fn operands(&self) -> Vec<Variable> {
        let operands = self.scene.code.operands_at(self.viewpoint, self.scene.wave.modes());
        operands.into_iter().map(|operand| self.variable(operand.name, Subject::register(operand.register))).collect()
    }

    fn wave(&self) -> Vec<Variable> {
        let Scene { code, wave, .. } = self.scene;
        let [x, y, z] = code.prepared.launch.workgroup_id(wave.id().workgroup);
        let masks = [RegisterFile::Exec, RegisterFile::Vcc].map(|file| code.mask_register(file));
        let others = [RegisterFile::Scc, RegisterFile::M0].map(|file| Register::new(file, 0, 1));
        let mut variables = Vec::from_iter(masks.into_iter().chain(others).map(|it| self.named(Subject::register(it))));
        variables.extend([
            plain("workgroup", format!("({x}, {y}, {z})")),
            plain("wave", wave.id().wave.to_string()),
            plain("instructions run", wave.steps().to_string()),
            plain("instructions of all waves", self.scene.state.machine.steps().to_string()),
        ]);
        variables
    }

    fn files(&self, files: [RegisterFile; 2]) -> Vec<Variable> {
        let of =
            |file: RegisterFile| (0..self.scene.code.register_count(file)).map(move |it| Register::new(file, it, 1));
        files.into_iter().flat_map(of).map(|register| self.named(Subject::register(register))).collect()
    }

    /// Oldest first.
    fn loads_in_flight(&self) -> Vec<Variable> {
        let Scene { code, wave, .. } = self.scene;
        let variable = |(load, register, counter): (u32, Register, amdgcn_isa::semantics::Counter)| {
            let mnemonic = code.instruction(load).map_or("", |load| load.mnemonic());
            plain(
                register.to_string(),
                format!("{mnemonic} on {}, {}", code.line_name(load), counter.name(code.target())),
            )
        };
        wave.loads_in_flight().into_iter().map(variable).collect()
    }

    fn memory(&self) -> Vec<Variable> {
        let prepared = &self.scene.code.prepared;
        let lds = Some(Region::Lds).filter(|_| prepared.launch.lds_bytes() > 0);
        let arrays = lds.into_iter().chain((0..prepared.buffers.len()).map(Region::Buffer)).map(Storage::Array);
        let scalars = prepared.arguments.iter().filter(|it| !it.is_hidden && prepared.buffer_named(&it.name).is_none());
        let scalars = scalars.map(|parameter| Storage::Memory(Bits::of_argument(parameter)));
        arrays.chain(scalars).map(|storage| self.named(Subject { storage, cast: None })).collect()
    }

    fn parts(&self, subject: Subject) -> Vec<Variable> {
        let scene = self.scene;
        let (register, lane) = match subject.storage {
            Storage::Register(register, lane) => (register, lane),
            Storage::Array(region) => return self.elements(subject, region, 0..scene.element_count(region)),
            Storage::Memory(_) => return Vec::new(),
        };
        let shape = scene.shape(subject);
        if is_vector(register) && lane.is_none() && shape != Shape::Separate {
            let of = |lane: usize| {
                self.variable(self.lane_name(lane), subject.part(Storage::Register(register, Some(lane))))
            };
            return (0..scene.code.lane_count()).map(of).collect();
        }
        let fields = if shape == Shape::Resource { scene.resource_fields(register) } else { Vec::new() };
        let fields = fields.into_iter().map(|(name, value)| plain(name, value));
        fields
            .chain(singles(register).map(|single| self.named(subject.part(Storage::Register(single, lane)))))
            .collect()
    }

    fn lane_name(&self, lane: usize) -> String {
        format!("[{lane}]{}", if self.scene.is_active(lane) { "" } else { " inactive" })
    }

    fn lanes_of(&self, expression: &Expression) -> Vec<Variable> {
        let value =
            |lane: usize| self.scene.number(expression, lane).map_or_else(|mistake| mistake, |it| it.to_string());
        (0..self.scene.code.lane_count()).map(|lane| plain(self.lane_name(lane), value(lane))).collect()
    }

    fn elements(&self, subject: Subject, region: Region, indices: Range<u64>) -> Vec<Variable> {
        // The LDS goes by byte addresses, as instructions do.
        let label = |index: u64| if region == Region::Lds { index * 4 } else { index };
        let mut stride = 1;
        while (indices.end - indices.start).div_ceil(stride) > MOST_CHILDREN {
            stride *= MOST_CHILDREN;
        }
        let child = |first: u64| {
            if stride == 1 {
                let element = subject.part(Storage::Memory(self.scene.element(region, first)));
                return self.variable(format!("[{}]", label(first)), element);
            }
            let slice = first..indices.end.min(first + stride);
            let name = format!("[{}..{}]", label(first), label(slice.end - 1));
            let variable = plain(name, self.scene.elements_text(subject, region, slice.clone()));
            Variable { children: Some(self.node(Content::Slice(subject, region, slice))), ..variable }
        };
        indices.clone().step_by(stride as usize).map(child).collect()
    }
}
