//! Semantic versions, in their order of precedence.

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    /// Major, minor and patch.
    pub numbers: [u64; 3],
    /// A release comes after its pre-releases.
    is_release: bool,
    pre_release: Vec<Identifier>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Identifier {
    Number(u64),
    Word(String),
}

impl Version {
    /// A lenient reading takes a leading `v`, leading zeros, and a version without a minor or a patch.
    pub fn parse(text: &str, is_lenient: bool) -> Option<Self> {
        let text = text.strip_prefix('v').filter(|_| is_lenient).unwrap_or(text);
        let (rest, build) = text.split_once('+').unwrap_or((text, "0"));
        let (core, pre_release) =
            rest.split_once('-').map_or((rest, None), |(core, tail)| (core, Some(tail)));
        let mut numbers = core.split('.').map(|part| number(part, is_lenient)).collect::<Option<Vec<_>>>()?;
        if is_lenient && core == text && numbers.len() < 3 {
            numbers.resize(3, 0);
        }
        let identifier = |part: &str| match part.bytes().all(|c| c.is_ascii_digit()) {
            true => number(part, false).map(Identifier::Number),
            false => is_word(part).then(|| Identifier::Word(part.into())),
        };
        let version = Self {
            numbers: numbers.try_into().ok()?,
            is_release: pre_release.is_none(),
            pre_release: pre_release
                .iter()
                .flat_map(|tail| tail.split('.'))
                .map(identifier)
                .collect::<Option<_>>()?,
        };
        build.split('.').all(is_word).then_some(version)
    }
}

fn number(text: &str, allows_zeros: bool) -> Option<u64> {
    text.parse().ok().filter(|number: &u64| allows_zeros || number.to_string() == text)
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'-')
}
