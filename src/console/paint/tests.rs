use fastrand::Rng;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;

use super::*;
use crate::console::widgets::draw;

fn random_line(random: &mut Rng) -> Vec<Span<'static>> {
    let words = ["a", "word", " ", "  ", "              ", "界", "界界", "e\u{301}", "│", "fn main() {"];
    let colours = [
        Color::Reset,
        Color::Reset,
        Color::Indexed(2),
        Color::Indexed(9),
        Color::Indexed(200),
        Color::Rgb(1, 22, 233),
    ];
    let modifiers =
        [Modifier::BOLD, Modifier::DIM, Modifier::ITALIC, Modifier::UNDERLINED, Modifier::REVERSED];
    let length = random.usize(..9);
    let span = |_| {
        let modifier = modifiers.get(random.usize(..10)).copied().unwrap_or_default();
        let style = Style::new().fg(colours[random.usize(..6)]).bg(colours[random.usize(..6)]);
        Span::styled(words[random.usize(..words.len())], style.add_modifier(modifier))
    };
    (0..length).map(span).collect()
}

/// `text` from line `top`, beside a panel that stays and between two bars.
fn frame(area: Rect, text: &[Vec<Span<'static>>], top: usize) -> Buffer {
    let mut buffer = Buffer::empty(area);
    let (side, body) =
        draw::split_left(Rect { y: 1, height: area.height.saturating_sub(2), ..area }, area.width / 5);
    draw::put(&mut buffer, area, "header", Style::new().bold());
    draw::panel(&mut buffer, side, &["Files".into()], Style::new());
    for (index, line) in text[top..].iter().enumerate() {
        draw::spans(&mut buffer, draw::row(body, index), line);
    }
    buffer
}

#[track_caller]
fn assert_shows(screen: &vt100::Screen, frame: &Buffer) {
    let colour = |colour| match colour {
        Color::Indexed(number) => vt100::Color::Idx(number),
        Color::Rgb(red, green, blue) => vt100::Color::Rgb(red, green, blue),
        _ => vt100::Color::Default,
    };
    for at in frame.area.positions() {
        let (wanted, shown) = (&frame[at], screen.cell(at.y, at.x).unwrap());
        if shown.is_wide_continuation() {
            continue;
        }
        let has = |modifier| wanted.modifier.contains(modifier);
        assert_eq!(shown.contents().trim(), wanted.symbol().trim(), "{at}");
        assert_eq!(shown.bgcolor(), colour(wanted.bg), "{at}");
        assert_eq!(
            [shown.underline(), shown.inverse()],
            [Modifier::UNDERLINED, Modifier::REVERSED].map(has),
            "{at}"
        );
        if wanted.symbol() != " " || shown.underline() || shown.inverse() {
            assert_eq!(shown.fgcolor(), colour(wanted.fg), "{at}");
            let weights = [Modifier::BOLD, Modifier::DIM, Modifier::ITALIC].map(has);
            assert_eq!([shown.bold(), shown.dim(), shown.italic()], weights, "{at}");
        }
    }
}

#[test]
fn any_run_of_frames_leaves_the_screen_that_was_drawn() {
    let mut scrolls = 0;
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let area = Rect::new(0, 0, random.u16(3..70), random.u16(2..16));
        let mut text: Vec<_> = (0..50).map(|_| random_line(&mut random)).collect();
        let mut painter = Painter::new(seed % 4 != 0);
        let mut terminal =
            vt100::Parser::new(area.height.try_into().unwrap(), area.width.try_into().unwrap(), 0);
        let mut top = 20_usize;
        for _ in 0..25 {
            match random.u8(..6) {
                0 => text[top + random.usize(..8)] = random_line(&mut random),
                1 => text.insert(top + random.usize(..8), random_line(&mut random)),
                _ => top = top.saturating_add_signed(random.isize(-6..=6)).min(40),
            }
            let frame = frame(area, &text, top);
            let bytes = painter.paint(&frame);
            scrolls += usize::from(bytes.windows(3).any(|window| window == b"\x1b[r"));
            terminal.process(&bytes);
            assert_shows(terminal.screen(), &frame);
            assert!(painter.paint(&frame).is_empty());
        }
    }
    assert!(scrolls > 100, "only {scrolls} frames scrolled");
}

#[test]
fn a_line_down_costs_a_fraction_of_a_repaint() {
    let mut random = Rng::with_seed(1);
    let text: Vec<_> = (0..60).map(|_| random_line(&mut random)).collect();
    let area = Rect::new(0, 0, 160, 48);
    let mut painter = Painter::new(true);
    let whole = painter.paint(&frame(area, &text, 0)).len();
    let line = painter.paint(&frame(area, &text, 1)).len();
    assert!(line * 10 < whole, "{line} of {whole}");
}

#[test]
fn a_control_character_in_a_cell_never_reaches_the_terminal() {
    let mut frame = Buffer::empty(Rect::new(0, 0, 2, 1));
    frame[(0, 0)].set_symbol("\x07");
    frame[(1, 0)].set_symbol("界");
    assert_eq!(Painter::new(true).paint(&frame), [BEGIN_UPDATE, CLEAR, b"\x1b[H?", END_UPDATE].concat());
}
