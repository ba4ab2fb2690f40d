//! Bytes as data directives.

/// Shorter runs of one word are easier to read when they are written out.
const LEAST_RUN: usize = 8;
const WORDS_PER_LINE: usize = 4;
const BYTES_PER_STRING: usize = 256;

/// The directive for the first of `bytes`, which are not empty, and how many it takes.
pub(crate) fn directive(bytes: &[u8], is_aligned: bool) -> (String, usize) {
    let zeros = bytes.iter().take_while(|&&byte| byte == 0).count();
    if zeros == bytes.len() && zeros != 4 || zeros >= 4 * LEAST_RUN {
        let count = if zeros == bytes.len() { zeros } else { zeros & !3 };
        return (format!(".zero {count}"), count);
    }
    if let Some(string) = string(bytes) {
        return string;
    }
    let (words, _) = bytes.as_chunks::<4>();
    match words {
        [first, ..] if is_aligned => match words.iter().take_while(|word| *word == first).count() {
            run @ LEAST_RUN.. => (fill(run, first), 4 * run),
            _ => {
                let count = 4 * words.len().min(WORDS_PER_LINE);
                (long(&bytes[..count]), count)
            }
        },
        _ => (format!(".byte {:#04x}", bytes[0]), 1),
    }
}

pub(crate) fn fill(count: usize, word: &[u8; 4]) -> String {
    format!(".fill {count}, 4, {:#010x}", u32::from_le_bytes(*word))
}

/// Whole words on one line.
pub(crate) fn long(bytes: &[u8]) -> String {
    let words = bytes.as_chunks::<4>().0.iter().map(|word| format!("{:#010x}", u32::from_le_bytes(*word)));
    format!(".long {}", Vec::from_iter(words).join(", "))
}

fn string(bytes: &[u8]) -> Option<(String, usize)> {
    let is_text = |byte: &&u8| matches!(byte, b' '..=b'~' | b'\n' | b'\t');
    let length = bytes.iter().take(BYTES_PER_STRING).take_while(is_text).count();
    let is_closed = bytes.get(length) == Some(&0);
    // The bytes of a few floats often look like text.
    if length < 6 || !is_closed && length < BYTES_PER_STRING {
        return None;
    }
    let text = bytes[..length].escape_ascii().to_string().replace("\\'", "'");
    Some((format!("{} \"{text}\"", if is_closed { ".asciz" } else { ".ascii" }), length + usize::from(is_closed)))
}
