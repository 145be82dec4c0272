//! A CronJob's schedule.

const NICKNAMES: [&str; 7] =
    ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

/// Each field's least and greatest value, and the names of its values.
const FIELDS: [(u32, u32, &str); 5] = [
    (0, 59, ""),
    (0, 23, ""),
    (1, 31, ""),
    (1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"),
    (0, 6, "sun mon tue wed thu fri sat"),
];

pub fn check(schedule: &str) -> Result<(), String> {
    if schedule.contains("TZ") {
        return Err("cannot use TZ or CRON_TZ in schedule, use timeZone field instead".into());
    }
    if schedule.starts_with('@') {
        let is_interval = |text: &str| text.starts_with(char::is_numeric) && text.ends_with(['h', 'm', 's']);
        let is_known =
            NICKNAMES.contains(&schedule) || schedule.strip_prefix("@every ").is_some_and(is_interval);
        return if is_known { Ok(()) } else { Err("unrecognized descriptor".into()) };
    }
    let fields: Vec<_> = schedule.split_whitespace().collect();
    if fields.len() != FIELDS.len() {
        return Err(format!("expected exactly 5 fields, found {}", fields.len()));
    }
    for (field, (least, most, names)) in fields.into_iter().zip(FIELDS) {
        let mut ranges = field.split(',').filter(|range| !range.is_empty());
        if let Some(range) = ranges.find(|range| read_range(range, least, most, names).is_none()) {
            return Err(format!("{range:?} is not a value or a range from {least} to {most}"));
        }
    }
    Ok(())
}

/// The ends of `5`, `1-5`, `mon-fri` or `*`, any of them with a step.
fn read_range(text: &str, least: u32, most: u32, names: &str) -> Option<(u32, u32)> {
    let (range, step) = text.split_once('/').unwrap_or((text, "1"));
    step.parse::<u32>().ok().filter(|step| *step > 0)?;
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    if matches!(first, "*" | "?") {
        return Some((least, most));
    }
    let value = |text: &str| {
        let named = names.split_whitespace().zip(least..).find(|(name, _)| name.eq_ignore_ascii_case(text));
        named.map(|(_, value)| value).or(text.parse().ok()).filter(|value| (least..=most).contains(value))
    };
    value(first).zip(value(last)).filter(|(first, last)| first <= last)
}
