//! Judges TAP output.

/// Passes only one plan of at least one test, with exactly that many results, all `ok` and none skipped.
pub fn check(output: &str) -> Result<(), String> {
    let plans: Vec<usize> = output.lines().filter_map(|line| line.strip_prefix("1..")?.parse().ok()).collect();
    let results: Vec<&str> =
        output.lines().filter(|line| line.starts_with("ok ") || line.starts_with("not ok ")).collect();
    let fault = if results.iter().any(|line| line.starts_with("not ok ")) {
        "an assertion failed".to_owned()
    } else if results.iter().any(|line| line.contains("# SKIP")) {
        "an assertion was skipped".to_owned()
    } else if results.is_empty() || plans != [results.len()] {
        format!("planned {plans:?}, ran {}", results.len())
    } else {
        return Ok(());
    };
    let notable: Vec<&str> = output.lines().filter(|line| line.starts_with(['#', 'n'])).collect();
    Err(format!("{fault}\n{}", notable.join("\n")))
}

#[cfg(test)]
mod tests {
    use super::check;

    #[test]
    fn a_kept_plan_passes() {
        assert_eq!(check("1..2\nnoise\nok 1 - a\nok 2\n"), Ok(()));
    }

    #[test]
    fn anything_else_fails() {
        for output in
            ["", "1..0\n", "ok 1\n", "1..2\nok 1\n", "1..1\nok 1\nok 2\n", "1..1\nnot ok 1\n", "1..1\nok 1 # SKIP\n"]
        {
            assert!(check(output).is_err(), "{output:?} passed");
        }
    }
}
