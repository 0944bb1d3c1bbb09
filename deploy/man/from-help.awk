# Turns the output of `pxq --help` into a man page, so that the two cannot differ.

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return "\\&" text
}

function trimmed(text) {
    sub(/^ +/, "", text)
    return text
}

function begin_item(name) {
    print ".TP\n\\fB" escaped(name) "\\fR"
}

NR == 1 {
    sub(/^pxq is an? /, "")
    sub(/\.$/, "")
    print ".TH PXQ 1 \"\" \"" version "\" \"User Commands\"\n.nh\n.ad l"
    print ".SH NAME\npxq \\- " $0
    next
}

/^$/ {
    if (section == "usage") {
        print ".SH DESCRIPTION"
        section = "description"
    }
    starts_paragraph = 1
    next
}

sub(/^Usage:/, "") {
    print ".SH SYNOPSIS"
    section = "usage"
}

section == "usage" {
    print escaped(trimmed($0)) "\n.br"
    next
}

/^Parameters:$/ {
    print ".SH PARAMETERS"
    next
}

# An option or a parameter. Its meaning follows after two spaces, or on the next line.
/^  [^ ]/ {
    line = trimmed($0)
    if (match(line, /  +/)) {
        begin_item(substr(line, 1, RSTART - 1))
        print escaped(substr(line, RSTART + RLENGTH))
    } else {
        begin_item(line)
    }
    starts_paragraph = 0
    next
}

{
    if (starts_paragraph)
        print ".PP"
    starts_paragraph = 0
    print escaped(trimmed($0))
}
