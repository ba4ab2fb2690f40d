//! Checks the YAML of `.amdgpu_metadata` and `.amdgpu_pal_metadata`, and takes from it what it says about each kernel.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use super::schema::{self, Key, Shape};
use super::yaml::{Content, Mistake, Node, Position, Tree, YamlLine};
use crate::wording::{list, nearest};

/// For one block. Showing each costs the length of its line, and one line can hold any number of them.
const MAX_MISTAKES: usize = 100;

/// A value and where it is written.
pub type Stated<T> = Option<(T, Position)>;

#[derive(Clone, Debug, Default)]
pub struct KernelMetadata {
    pub(super) symbol: Stated<String>,
    /// The kernel's name in code object version 2, where its label is its descriptor.
    pub(super) legacy_name: Option<String>,
    pub group_segment: Stated<u64>,
    pub private_segment: Stated<u64>,
    pub kernarg_size: Stated<u64>,
    pub wave_size: Stated<u64>,
    pub vgpr_spills: Option<u32>,
    pub sgpr_spills: Option<u32>,
    pub required_size: Option<[u32; 3]>,
    pub largest_size: Option<u32>,
    /// Where the key that decides the workgroup size is written.
    pub size_position: Option<Position>,
    /// The arguments whose offset and size are known.
    pub arguments: Vec<ArgumentMetadata>,
}

#[derive(Clone, Debug)]
pub struct ArgumentMetadata {
    pub name: Option<String>,
    pub offset: u32,
    pub size: u32,
    pub value_kind: String,
    /// OpenCL's `.type_name`, such as `float*`, or else the older `.value_type`, such as `f32`.
    pub type_name: Option<String>,
    /// Where the argument's offset is written.
    pub position: Position,
}

impl KernelMetadata {
    /// The workgroup sizes that the kernel may be launched with, in work-items.
    pub fn workgroup_sizes(&self) -> Option<RangeInclusive<u32>> {
        let required = self.required_size.map(|size| size.into_iter().fold(1, u32::saturating_mul));
        required.map(|size| size..=size).or(self.largest_size.map(|size| 1..=size))
    }
}

/// What a block's text alone decides, so that it can be kept for as long as the text stays.
#[derive(Clone, Debug, Default)]
pub(super) struct Metadata {
    pub(super) mistakes: Vec<Mistake>,
    pub(super) kernels: Vec<KernelMetadata>,
}

impl Metadata {
    pub(super) fn hsa(lines: &[YamlLine]) -> Metadata {
        Metadata::read(lines, |metadata, tree| {
            let Some(root) = tree.root() else {
                let message = "the metadata is empty; it needs `amdhsa.version` and `amdhsa.kernels`";
                return metadata.mistakes.push(Mistake::new(Position::default(), message));
            };
            check(root, "the metadata", schema::ROOT, &mut metadata.mistakes);
            metadata.kernels = root.get("amdhsa.kernels").into_iter().flat_map(Node::children).map(entry).collect();
        })
    }

    /// Reads the metadata of code object version 2. It is not checked, and only its workgroup sizes are kept.
    pub(super) fn legacy(lines: &[YamlLine]) -> Metadata {
        let entry = |kernel: Node| KernelMetadata {
            legacy_name: kernel.get("Name").and_then(Node::text).map(str::to_owned),
            ..sized(
                kernel.get("Attrs").and_then(|attributes| attributes.get("ReqdWorkGroupSize")),
                kernel.get("CodeProps").and_then(|properties| properties.get("MaxFlatWorkGroupSize")),
            )
        };
        let tree = Tree::parse(lines).ok();
        let kernels = tree.as_ref().and_then(|tree| tree.root()?.get("Kernels"));
        Metadata { mistakes: Vec::new(), kernels: kernels.into_iter().flat_map(Node::children).map(entry).collect() }
    }

    /// llvm-mc checks nothing in PAL metadata but that the keys of `.registers` are numbers.
    pub(super) fn pal(lines: &[YamlLine]) -> Metadata {
        Metadata::read(lines, |metadata, tree| {
            let pipeline = tree.root().and_then(|root| root.get("amdpal.pipelines")?.children().next());
            for (key, _) in pipeline.and_then(|pipeline| pipeline.get(".registers")).into_iter().flat_map(Node::pairs) {
                if !key.text().is_some_and(|text| text.starts_with(|first: char| first.is_ascii_digit())) {
                    let message = "a key of `.registers` starts with the register's number, as in `0x2e12 (RSRC1)`";
                    metadata.mistakes.push(Mistake::new(key.position(), message));
                }
            }
        })
    }

    fn read(lines: &[YamlLine], examine: impl FnOnce(&mut Metadata, &Tree)) -> Metadata {
        let mut metadata = Metadata::default();
        match Tree::parse(lines) {
            Ok(tree) => {
                repeated_keys(&tree, &mut metadata.mistakes);
                examine(&mut metadata, &tree);
            }
            Err(mistake) => metadata.mistakes.push(mistake),
        }
        metadata.mistakes.truncate(MAX_MISTAKES);
        metadata
    }
}

fn repeated_keys(tree: &Tree, mistakes: &mut Vec<Mistake>) {
    for node in tree.nodes() {
        let mut seen = FxHashSet::default();
        for (key, _) in node.pairs() {
            if let Some(name) = key.text().filter(|name| !seen.insert(*name)) {
                mistakes.push(Mistake::new(key.position(), format!("`{name}` is given twice")));
            }
        }
    }
}

fn entry(kernel: Node) -> KernelMetadata {
    let number = |key: &str| kernel.get(key).and_then(|node| Some((node.integer()?.try_into().ok()?, node.position())));
    let count = |key: &str| u32::try_from(kernel.get(key)?.integer()?).ok();
    KernelMetadata {
        symbol: kernel.get(".symbol").and_then(|node| Some((node.text()?.to_owned(), node.position()))),
        group_segment: number(".group_segment_fixed_size"),
        private_segment: number(".private_segment_fixed_size"),
        kernarg_size: number(".kernarg_segment_size"),
        wave_size: number(".wavefront_size"),
        vgpr_spills: count(".vgpr_spill_count"),
        sgpr_spills: count(".sgpr_spill_count"),
        arguments: kernel.get(".args").into_iter().flat_map(Node::children).filter_map(argument).collect(),
        ..sized(kernel.get(".reqd_workgroup_size"), kernel.get(".max_flat_workgroup_size"))
    }
}

/// An entry with nothing but the workgroup's size.
fn sized(required: Option<Node>, largest: Option<Node>) -> KernelMetadata {
    let lanes = |node: Node| u32::try_from(node.integer()?).ok().filter(|&lanes| lanes > 0);
    let required_size =
        required.and_then(|sizes| sizes.children().map(lanes).collect::<Option<Vec<_>>>()?.try_into().ok());
    KernelMetadata {
        required_size,
        largest_size: largest.and_then(lanes),
        size_position: required.filter(|_| required_size.is_some()).or(largest).map(Node::position),
        ..KernelMetadata::default()
    }
}

fn argument(argument: Node) -> Option<ArgumentMetadata> {
    let text = |key: &str| argument.get(key)?.text().filter(|text| !text.is_empty()).map(str::to_owned);
    let offset = argument.get(".offset")?;
    Some(ArgumentMetadata {
        name: text(".name"),
        offset: offset.integer()?.try_into().ok()?,
        size: argument.get(".size")?.integer()?.try_into().ok()?,
        value_kind: text(".value_kind").unwrap_or_default(),
        type_name: text(".type_name").or_else(|| text(".value_type")),
        position: offset.position(),
    })
}

fn is_boolean(node: Node) -> bool {
    matches!(node.content(), Content::Scalar(text) if text == "true" || text == "false")
}

/// llvm-mc takes whatever looks like a number for one, `inf` and `nan` too.
fn is_text(node: Node) -> bool {
    match node.content() {
        Content::Scalar(text) => {
            !text.is_empty() && !is_boolean(node) && node.integer().is_none() && text.parse::<f64>().is_err()
        }
        content => matches!(content, Content::Text(_)),
    }
}

/// The schema's depth bounds the recursion.
fn check(node: Node, subject: &str, shape: Shape, mistakes: &mut Vec<Mistake>) {
    let is_list = *node.content() == Content::List;
    let mut replacement = None;
    let expected: String = match shape {
        Shape::Integer if node.integer().is_none() => "a whole number".into(),
        Shape::Boolean if !is_boolean(node) => "`true` or `false`".into(),
        Shape::Text if !is_text(node) => {
            replacement = node.text().filter(|text| !text.is_empty()).map(|text| format!("!str {text}"));
            "text that does not read as a number or a boolean".into()
        }
        Shape::OneOf(names) if !node.text().is_some_and(|text| names.contains(&text)) => {
            replacement = node.text().and_then(|text| nearest(text, names.iter().copied())).map(str::to_owned);
            let shown = list(names.iter().take(7).map(|name| format!("`{name}`")), "or");
            if names.len() > 7 { format!("{shown}, or one of the `hidden_` kinds") } else { shown }
        }
        Shape::Integers(count) if is_list && node.children().count() == count => {
            return node.children().for_each(|child| check(child, subject, Shape::Integer, mistakes));
        }
        Shape::Integers(count) => format!("a list of {count} whole numbers"),
        Shape::List(&element) if is_list => {
            return node.children().for_each(|child| check(child, subject, element, mistakes));
        }
        // A key with nothing after it passes for an empty list.
        Shape::List(_) if node.text() != Some("") => "a list".into(),
        Shape::Map(what, keys) if *node.content() == Content::Map => return check_keys(node, what, keys, mistakes),
        Shape::Map(_, keys) => format!("keys with values, such as `{}: ...`", keys[0].name),
        _ => return,
    };
    let found = match node.content() {
        Content::List => format!("a list of {}", node.children().count()),
        Content::Map => "keys with values".into(),
        Content::Scalar(text) | Content::Text(text) if text.is_empty() => "nothing".into(),
        Content::Scalar(text) if matches!(shape, Shape::Integer) => {
            format!("`{text}`; symbols and expressions are not evaluated in metadata")
        }
        Content::Scalar(text) | Content::Text(text) => format!("`{text}`"),
    };
    let quote = if subject.contains(' ') { "" } else { "`" };
    let message = format!("{quote}{subject}{quote} takes {expected}, found {found}");
    mistakes.push(Mistake { position: node.position(), message, replacement });
}

fn check_keys(map: Node, what: &str, keys: &[Key], mistakes: &mut Vec<Mistake>) {
    let mut missing: Vec<&str> = keys.iter().filter(|key| key.required).map(|key| key.name).collect();
    let mut strangers: Vec<Node> = Vec::new();
    for (name, value) in map.pairs() {
        let Some(key) = keys.iter().find(|key| Some(key.name) == name.text()) else {
            strangers.push(name);
            continue;
        };
        missing.retain(|&other| other != key.name);
        let first_new = mistakes.len();
        check(value, key.name, key.shape, mistakes);
        // An empty value has no place of its own.
        if let Some(mistake) = mistakes.get_mut(first_new).filter(|_| value.text() == Some("")) {
            mistake.position = name.position();
        }
    }
    for stranger in strangers {
        let text = stranger.text().unwrap_or("");
        let glued =
            text.split_once(':').and_then(|(name, value)| Some((missing.iter().find(|&&key| key == name)?, value)));
        let (meant, replacement, advice) = match (glued, nearest(text, missing.iter().copied())) {
            (Some((&meant, value)), _) => (meant, format!("{meant}: {value}"), "YAML needs a space after the colon"),
            (None, Some(meant)) => (meant, meant.to_owned(), "this looks like a misspelling of it"),
            (None, None) => continue,
        };
        missing.retain(|&other| other != meant);
        let message = format!("{what} lacks `{meant}`; {advice}");
        mistakes.push(Mistake { position: stranger.position(), message, replacement: Some(replacement) });
    }
    if !missing.is_empty() {
        let names = list(missing.iter().map(|name| format!("`{name}`")), "and");
        let first_key = map.children().next().unwrap_or(map);
        mistakes.push(Mistake::new(first_key.position(), format!("{what} lacks {names}")));
    }
}
