//! What holds for any input, tried on seeded random ones.

use super::{REFORMATTED, verdicts};
use crate::formatting::{Format, is_filler, tokens};

/// Programs whose meaning is known by construction: layout is what lies between the pieces.
#[test]
fn random_respacing_is_layout_and_no_edit_inside_a_piece_is() {
    let pieces =
        ["name", "12", "+=", "--", "&&", "\"a b\"", "\"\\\" // c\"", "' '", ";", "/* d */", "// e f\n"];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..2000 {
        let name = ["a.rs", "a.c", "a.java", "a.cs"][random.usize(..4)];
        let mut program: Vec<String> =
            (0..random.usize(1..12)).map(|_| pieces[random.usize(..10)].into()).collect();
        program.push(format!("; {}", pieces[10]));
        let mut write = |program: &[String]| -> String {
            program
                .iter()
                .map(|piece| format!("{piece}{}", [" ", "\n", "\t", "\r\n\n  "][random.usize(..4)]))
                .collect()
        };
        let (old, respaced) = (write(&program), write(&program));
        assert!(
            !verdicts(name, old.as_bytes(), respaced.as_bytes()).contains(&false),
            "{old:?} {respaced:?}"
        );
        if let Some(piece) = program.iter_mut().find(|piece| !piece.starts_with(';')) {
            piece.insert(1, ' ');
            let edited = write(&program);
            assert!(verdicts(name, old.as_bytes(), edited.as_bytes()).contains(&false), "{old:?} {edited:?}");
        }
    }
}

#[test]
fn any_bytes_are_cut_in_order_and_nothing_visible_is_lost() {
    let mut random = fastrand::Rng::with_seed(8);
    let visible =
        |bytes: &[u8]| -> Vec<u8> { bytes.iter().copied().filter(|&byte| !is_filler(byte)).collect() };
    for _ in 0..20_000 {
        let (name, sample, _) = REFORMATTED[random.usize(..REFORMATTED.len())];
        let mut source = sample.as_bytes()[..random.usize(..=sample.len())].to_vec();
        for _ in 0..random.usize(..6) {
            let marks = b"\\\"'`/*#<>{}()[]$%?:-|= \n\n";
            let byte = if random.u8(..8) == 0 { random.u8(..) } else { marks[random.usize(..marks.len())] };
            source.insert(random.usize(..=source.len()), byte);
        }
        if let Some(tokens) = tokens(Format::of(&name.into(), &source), &source) {
            let text: Vec<u8> = tokens.iter().flat_map(|token| token.text).copied().collect();
            let shown = String::from_utf8_lossy(&source);
            assert!(tokens.is_sorted_by_key(|token| token.at), "{name} {shown:?}");
            assert_eq!(visible(&text), visible(&source), "{name} {shown:?}");
        }
    }
}

#[test]
fn deep_nesting_is_refused_without_overflowing_the_stack() {
    for (name, open) in [("a.js", "`${"), ("a.jsx", "<A b={"), ("a.sh", "\"$("), ("a.rb", "/#{")] {
        let old = open.repeat(20_000);
        assert_eq!(verdicts(name, old.as_bytes(), format!("\n{old}").as_bytes()), [false]);
    }
}
