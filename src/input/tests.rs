use super::*;

const PAUSE: Duration = Duration::from_millis(20);

struct Slow<'a>(&'a [u8]);

impl Read for Slow<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        std::thread::sleep(PAUSE);
        self.0.read(buffer)
    }
}

fn spent(source: impl Read, options: ReadOptions) -> Spent {
    let rules = Rules::bundled("all-keys").unwrap();
    Reader::new(&rules, Lines::new(source), "my.in", options).only_case().unwrap().spent
}

#[test]
fn a_case_is_charged_for_the_time_of_reading_only_under_a_timeout() {
    let timed = ReadOptions { allowance: Allowance::new(1, Some(Duration::MAX)), ..ReadOptions::default() };
    assert!(spent(Slow(br#"["@a"]"#), timed).time >= PAUSE);
    assert_eq!(spent(Slow(br#"["@a"]"#), ReadOptions::default()).time, Duration::ZERO);
}

#[test]
fn a_case_is_not_charged_for_waiting_on_a_live_input() {
    let options = ReadOptions { live: true, allowance: Allowance::new(1, Some(Duration::MAX)), ..Default::default() };
    let began = Instant::now();
    assert!(spent(Slow(br#"["@a"]"#), options).time + PAUSE <= began.elapsed());
}

#[test]
fn a_case_is_charged_for_an_irregular_layout_and_not_for_a_regular_one() {
    let bytes = |row: &str| {
        let text = format!("[\n\"@\"{}]", row.repeat(200_000));
        spent(text.as_bytes(), ReadOptions::default()).bytes
    };
    assert_eq!(bytes(",\n\".\""), 0);
    assert!(bytes(",\".\"") > 3 << 20);
}
