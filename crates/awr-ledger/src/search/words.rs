//! Cutting text into words. They are stored, so a change here needs a migration that indexes every
//! receipt again.

use unicode_normalization::UnicodeNormalization as _;
use unicode_normalization::char::{decompose_compatible, is_combining_mark};
use unicode_segmentation::UnicodeSegmentation as _;

/// Longer words are indexed, and found, by this many characters.
const MAX_WORD_CHARACTERS: usize = 64;
/// A few characters stand for whole phrases: U+FDFA for 18 letters. They are left as they are.
const MAX_EXPANSION: usize = 4;

/// Gives `each` the words of `text` in order, whatever their case and however their accents are
/// spelled.
///
/// Unicode's word boundaries come first. Each word is then cut at its punctuation, so that `readme`
/// finds `README.md`. Since a search keeps the order of the pieces, `10.0.1.2` is still one thing.
pub(super) fn for_each(text: &str, mut each: impl FnMut(&str)) {
    let mut word = Word::default();
    if text.is_ascii() {
        word.cut(text, &mut each);
        return;
    }
    for segment in normalized(text).unicode_words() {
        word.cut(segment, &mut each);
    }
}

fn normalized(text: &str) -> String {
    let mut decomposed = String::with_capacity(text.len());
    for character in text.chars() {
        let (start, mut count) = (decomposed.len(), 0);
        decompose_compatible(character, |part| {
            decomposed.push(part);
            count += 1;
        });
        if count > MAX_EXPANSION {
            decomposed.truncate(start);
            decomposed.push(character);
        }
    }
    decomposed.nfc().collect()
}

/// The word being gathered.
#[derive(Default)]
struct Word {
    folded: String,
    characters: usize,
    /// Whether it is one character that no other joins.
    stands_alone: bool,
}

impl Word {
    fn cut(&mut self, segment: &str, each: &mut impl FnMut(&str)) {
        for character in segment.chars() {
            if is_invisible(character) {
                continue;
            }
            if !character.is_ascii() && is_combining_mark(character) {
                self.push(character);
            } else if character.is_alphanumeric() {
                if self.stands_alone || is_syllable(character) {
                    self.end(each);
                }
                self.stands_alone = is_syllable(character);
                self.push(character);
            } else {
                self.end(each);
            }
        }
        self.end(each);
    }

    fn push(&mut self, character: char) {
        self.characters += 1;
        if self.characters > MAX_WORD_CHARACTERS {
            return;
        }
        if character.is_ascii() {
            self.folded.push(character.to_ascii_lowercase());
            return;
        }
        // By way of upper case, so that a final sigma is a sigma. The dot of İ is no letter.
        let lower = character.to_uppercase().flat_map(char::to_lowercase);
        self.folded.extend(lower.filter(|it| *it != '\u{307}'));
    }

    fn end(&mut self, each: &mut impl FnMut(&str)) {
        if !self.folded.is_empty() {
            each(&self.folded);
        }
        self.folded.clear();
        self.characters = 0;
        self.stands_alone = false;
    }
}

/// Unicode already parts the characters of Chinese and Thai, but joins Hangul and katakana. Korean
/// attaches particles to any word, and katakana compounds have no spaces, so they are parted too.
fn is_syllable(character: char) -> bool {
    matches!(character, '\u{AC00}'..='\u{D7AF}' | '\u{30A0}'..='\u{30FF}')
}

/// Soft hyphens, joiners, marks of direction and variation selectors.
fn is_invisible(character: char) -> bool {
    matches!(character, '\u{AD}' | '\u{200C}'..='\u{200F}' | '\u{2060}' | '\u{FE00}'..='\u{FE0F}')
        || matches!(character, '\u{E0100}'..='\u{E01EF}')
}

#[cfg(test)]
mod tests {
    #[test]
    fn words_keep_their_marks_and_lose_their_punctuation() {
        for (text, expected) in [
            ("README.md, v1.2", "readme md v1 2"),
            ("Über snake_case co\u{AD}operate", "über snake case cooperate"),
            ("ｆｕｌｌ ﬁle ΟΔΟΣ", "full file οδοσ"),
            ("Redis에서 上海 データ", "redis 에 서 上 海 デ ー タ"),
            ("क्या தமிழ் می\u{200C}روم", "क्या தமிழ் میروم"),
            ("น้ำ 𠮷野", "น้ํ า 𠮷 野"),
            ("\u{FDFA}", "\u{FDFA}"),
        ] {
            let mut words = Vec::new();
            super::for_each(text, |word| words.push(word.to_owned()));
            assert_eq!(words.join(" "), expected);
        }
    }
}
