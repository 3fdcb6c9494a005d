//! A type for each kind of index.

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// A number for each cell, which the engine has worked out.
    FieldId,
    InputId,
    ItemId,
    /// A class of cells that no rule can tell apart.
    KindId,
    MoveId,
    PlaceId,
    /// A field, an aggregate, a question or a `with`.
    QueryId,
    /// A name that a loop makes.
    VariableId,
    /// A clause or statement. The compiler keeps where each was written.
    RuleId,
    TileId,
    WayId,
}

impl KindId {
    pub const OUTSIDE: Self = Self(0);
}

impl InputId {
    pub const HEIGHT: Self = Self(0);
    pub const WIDTH: Self = Self(1);
}
