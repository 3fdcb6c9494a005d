//! The stable name of each kind of diagnostic. docs/diagnostics.md shows an example of each.

macro_rules! codes {
    ($($severity:ident $variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code {
            $($variant,)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub fn severity(self) -> miette::Severity {
                match self {
                    $(Self::$variant => miette::Severity::$severity,)*
                }
            }
        }
    };
}

codes! {
    Error Unreadable "file::unreadable",
    Error Unwritable "file::unwritable",
    Error Binary "file::binary",
    Error NotUtf8 "file::not-utf-8",
    Warning SkippedText "file::skipped-text",
    Advice More "file::more",

    Error Syntax "rules::syntax",
    Error RulesTooLarge "rules::too-large",
    Error TooDeep "rules::too-deep",
    Error BadNumber "rules::bad-number",
    Error BadGlyph "rules::bad-glyph",
    Error GlyphTwice "rules::glyph-twice",
    Error Repeated "rules::repeated",
    Error MissingStatement "rules::missing-statement",
    Error UnknownRuleset "rules::unknown-ruleset",
    Error AmbiguousRuleset "rules::ambiguous-ruleset",
    Error ExtendsCycle "rules::extends-cycle",
    Error UnknownName "rules::unknown-name",
    Error ReservedName "rules::reserved-name",
    Error NameClash "rules::name-clash",
    Error LetCycle "rules::let-cycle",
    Error FamilyMisuse "rules::family-misuse",
    Error FamilyLength "rules::family-length",
    Error Misplaced "rules::misplaced",
    Error BadInputBlock "rules::bad-input-block",
    Error BadPrint "rules::bad-print",
    Warning UnreadItem "rules::unread-item",
    Warning MissingMatching "rules::missing-matching",
    Warning UnsizedGrid "rules::unsized-grid",
    Warning NoGoal "rules::no-goal",
    Warning ImpossibleGoal "rules::impossible-goal",
    Warning JoinedGlyphs "rules::joined-glyphs",

    Error Empty "input::empty",
    Error BareGrid "input::bare-grid",
    Error UnexpectedHeader "input::unexpected-header",
    Error MissingCount "input::missing-count",
    Error NotANumber "input::not-a-number",
    Error NumberCount "input::number-count",
    Error BadSize "input::bad-size",
    Error TooLarge "input::too-large",
    Error Endless "input::endless",
    Error UnknownGlyph "input::unknown-glyph",
    Error UnknownNumber "input::unknown-number",
    Error OtherLegend "input::other-legend",
    Error StrayLine "input::stray-line",
    Warning UnevenIndentation "input::uneven-indentation",
    Error CellSpacing "input::cell-spacing",
    Error EmptyCell "input::empty-cell",
    Warning CommaInNumber "input::comma-in-number",
    Warning OtherLabel "input::other-label",
    Error RowLength "input::row-length",
    Error SwappedSize "input::swapped-size",
    Error WrongSize "input::wrong-size",
    Error MissingRow "input::missing-row",
    Error ExtraRow "input::extra-row",
    Error LayerSize "input::layer-size",
    Error MissingLayer "input::missing-layer",
    Error ExtraLayer "input::extra-layer",
    Error BadJson "input::bad-json",
    Error OffGrid "input::off-grid",
    Error MissingLine "input::missing-line",
    Error BadHeldGlyph "input::bad-held-glyph",
    Error CutOff "input::cut-off",
    Error MissingCases "input::missing-cases",
    Error TrailingText "input::trailing-text",
    Error NoStart "input::no-start",
    Error MissingValue "input::missing-value",
    Error OtherRuleset "input::other-ruleset",

    Error MalformedMap "map::malformed",
    Error UnsupportedMap "map::unsupported",
    Error UnknownClass "map::unknown-class",
    Error BadMapGlyph "map::bad-glyph",
    Warning NoClass "map::no-class",

    Error OutOfRange "strict::out-of-range",
    Error StrictEncoding "strict::encoding",
    Error StrictLineEnd "strict::line-end",
    Error StrictSpacing "strict::spacing",
    Error StrictBlankLine "strict::blank-line",
    Error StrictNumber "strict::number",
    Error StrictLabel "strict::label",
    Error StrictEnding "strict::ending",

    Warning MissingKey "level::missing-key",
    Warning NoGoalCell "level::no-goal-cell",
    Warning BlockedStart "level::blocked-start",
    Warning SeveralStarts "level::several-starts",
    Error UnmetRequirement "level::unmet-requirement",
    Error Unsolvable "level::unsolvable",
    Error Softlock "level::softlock",

    Error Overflow "run::overflow",
    Error DivisionByZero "run::division-by-zero",
    Error Negative "run::negative",
    Error Never "run::never",
    Error BadModulus "run::bad-modulus",
    Error NoSuchNumber "run::no-such-number",
    Error EndlessPlays "run::endless-plays",
    Error TooManyPlays "run::too-many-plays",
    Warning Unknown "run::unknown",

    Error TestFailed "test::failed",
    Error NothingToTest "test::nothing-to-run",
    Error WrongOutput "judge::wrong-output",
    Error CannotGenerate "gen::gave-up",
}
