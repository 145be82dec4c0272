//! What GNU's and busybox's `tar` say about single files while they write an archive.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Remark {
    Changed,
    Vanished,
    Socket,
    Unreadable,
}

const CLOSING_WORDS: [&str; 2] =
    ["Exiting with failure status due to previous errors", "error exit delayed from previous errors"];

/// Each message's member and remark, or `None` for one that may mean a damaged archive.
pub(super) fn remarks(stderr: &str) -> impl Iterator<Item = Option<(String, Remark)>> {
    // busybox leaves the line breaks in a name.
    let messages = stderr.strip_prefix("tar: ").unwrap_or(stderr).trim_end().split("\ntar: ");
    messages.filter(|message| !message.is_empty() && !CLOSING_WORDS.contains(message)).map(remark)
}

fn remark(message: &str) -> Option<(String, Remark)> {
    let (subject, cause) = message.rsplit_once(": ")?;
    let gnu_failure = ["open", "stat", "savedir", "readlink"]
        .iter()
        .find_map(|action| subject.strip_suffix(action)?.strip_suffix(": Cannot "));
    let remark = match cause {
        "file changed as we read it" => return Some((unescape(subject), Remark::Changed)),
        "File removed before we read it" => return Some((unescape(subject), Remark::Vanished)),
        "socket ignored" => return Some((unescape(subject), Remark::Socket)),
        "No such file or directory" => Remark::Vanished,
        "Permission denied" | "Operation not permitted" => Remark::Unreadable,
        _ => gnu_failure.map(|_| Remark::Unreadable)?,
    };
    // Such a file is in the archive, padded with zeros.
    if subject.contains("Read error at byte") {
        return None;
    }
    let busybox =
        || subject.strip_prefix("can't open '").and_then(|it| it.strip_suffix('\'')).unwrap_or(subject);
    Some((gnu_failure.map_or_else(|| busybox().to_owned(), unescape), remark))
}

/// GNU `tar` writes names with C's escapes.
fn unescape(name: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), name.as_bytes());
    loop {
        let (byte, length) = match *rest {
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                ((high & 7) << 6 | (middle & 7) << 3 | low & 7, 4)
            }
            [b'\\', letter, ..] => {
                ((7..).zip(b"abtnvfr").find(|(_, it)| **it == letter).map_or(letter, |(code, _)| code), 2)
            }
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

#[cfg(test)]
mod tests {
    use super::{Remark::*, *};

    #[test]
    fn remarks_name_their_member_and_damage_is_no_remark() {
        for (stderr, expected) in [
            (r"./\303\251\n\:\\: file changed as we read it", Some(("./é\n:\\", Changed))),
            ("./a: File removed before we read it", Some(("./a", Vanished))),
            ("./a: b: No such file or directory", Some(("./a: b", Vanished))),
            ("./a: Cannot open: Stale file handle", Some(("./a", Unreadable))),
            ("can't open './a\nb': Permission denied", Some(("./a\nb", Unreadable))),
            ("./a: File shrank by 10 bytes; padding with zeros", None),
            ("./a: Read error at byte 0, while reading 5 bytes: Permission denied", None),
            ("short read", None),
        ] {
            let all: Vec<_> = remarks(&format!("tar: {stderr}\ntar: {}\n", CLOSING_WORDS[0])).collect();
            assert_eq!(all, [expected.map(|(member, remark)| (member.to_owned(), remark))]);
        }
    }

    #[test]
    fn any_name_survives_octal_escapes() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let name: String = (0..rng.usize(..8)).map(|_| rng.char(..'\u{200}')).collect();
            let escaped: Vec<_> = name.bytes().map(|byte| format!("\\{byte:03o}")).collect();
            assert_eq!(unescape(&escaped.concat()), name);
            assert!(unescape(&format!("{name}\\")).len() <= 3 * name.len() + 1);
        }
    }
}
