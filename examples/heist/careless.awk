# A heist solver with a common mistake of your choice, for `gatewalk stress` to find:
#
#   awk -v mistake=border-door -f careless.awk
#
#   border-document  a document on the border is not counted
#   border-key       a key on the border is not picked up
#   border-door      a door on the border is not tried again once its key is found
#   leftover-keys    the keys of one case are still held in the next

function visit(y, x, from_outside,    glyph, on_border) {
    if (y < 1 || x < 1 || y > height || x > width || (y, x) in seen) return
    glyph = substr(row[y], x, 1)
    on_border = y == 1 || x == 1 || y == height || x == width
    if (glyph == "*") return
    if (glyph != tolower(glyph) && !index(from_outside && mistake == "border-door" ? first_keys : keys, tolower(glyph))) return
    seen[y, x] = 1
    if (glyph == "$" && !(on_border && mistake == "border-document")) documents++
    if (glyph != toupper(glyph) && !index(keys, glyph) && !(on_border && mistake == "border-key")) keys = keys glyph
    queue[++queued] = y " " x
}

function flood(    y, x, at) {
    split("", seen)
    documents = queued = 0
    for (y = 1; y <= height; y++)
        for (x = 1; x <= width; x++)
            if (y == 1 || x == 1 || y == height || x == width) visit(y, x, 1)
    while (queued) {
        split(queue[queued--], at, " ")
        y = at[1] + 0; x = at[2] + 0
        visit(y - 1, x, 0); visit(y + 1, x, 0); visit(y, x - 1, 0); visit(y, x + 1, 0)
    }
}

NR > 1 {
    height = $1 + 0; width = $2 + 0
    for (y = 1; y <= height; y++) getline row[y]
    getline held
    first_keys = keys = (mistake == "leftover-keys" ? keys : "") held
    do { before = keys; flood() } while (keys != before)
    print documents
}
