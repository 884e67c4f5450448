"""PubMed's query syntax: from the text to a tree of tagged terms."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeAlias, cast

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from meshstream_shared.errors import MeshstreamError
from meshstream_shared.text.normalization import INVISIBLE

MAX_QUERY_CHARACTERS = 50_000
MAX_DEPTH = 100
"""Of brackets. PubMed's query builder adds a pair for each term."""

Operator: TypeAlias = Literal["AND", "OR", "NOT"]

_GRAMMAR = rf"""
    chain: _operand (OPERATOR? _operand)*
    _operand: group | term
    group: OPEN chain CLOSE TAG?
    term: (QUOTED | WORD) (QUOTED | WORD)* TAG?

    OPEN: "("
    CLOSE: ")"
    TAG: /\[[^\[\]]*\]/
    QUOTED: /"[^"]*"/
    OPERATOR.2: /(AND|OR|NOT)(?![^\s()"{INVISIBLE}])|\||&(?=\s*[("])/
    WORD: /[^\s()\[\]"|{INVISIBLE}][^\s()\[\]"|]*/
    %ignore /[\s{INVISIBLE}]+/
"""
# What word processors, typesetters and East Asian keyboards make of the syntax, place for place.
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_TYPOGRAPHY = _FULL_WIDTH | str.maketrans("“”„‟«»″【】∗⁎⋆✱✻﹡٭", '"""""""[]*******')
_OPERATORS: dict[str, Operator] = {"AND": "AND", "OR": "OR", "NOT": "NOT", "&": "AND", "|": "OR"}
_CONTEXT_CHARACTERS = 35


class TermError(MeshstreamError):
    """A search term that cannot be honoured."""

    def __init__(self, problem: str, suggestion: str) -> None:
        super().__init__(problem, suggestion)
        self.problem = problem
        self.suggestion = suggestion

    def __str__(self) -> str:
        return f"{self.problem} {self.suggestion}"


class QueryError(TermError):
    """A query that cannot be honoured. The fault is in `query[start:end]`."""

    def __init__(self, problem: str, suggestion: str, query: str, start: int, end: int) -> None:
        super().__init__(problem, suggestion)
        self.args += (query, start, end)
        self.query, self.start, self.end = query, start, end

    def __str__(self) -> str:
        first = max(0, self.start - _CONTEXT_CHARACTERS)
        last = min(self.end, self.start + _CONTEXT_CHARACTERS)
        shown = self.query[first : last + _CONTEXT_CHARACTERS]
        return (
            f"At character {self.start + 1:,} of the query: {super().__str__()}\n"
            f"  {''.join(each if each.isprintable() else ' ' for each in shown)}\n"
            f"  {' ' * (self.start - first)}{'^' * max(1, last - self.start)}"
        )


@dataclass(frozen=True)
class Term:
    """`text` is without its quotes, and `tag` without its brackets. The place takes both in."""

    text: str
    tag: str | None
    is_quoted: bool
    start: int
    end: int
    lacks_operator: bool
    """It follows another operand directly, which PubMed takes for AND."""
    has_own_line: bool
    """Its first words have a line to themselves, as a title has."""


Chain: TypeAlias = list[tuple[Operator, "Term | Chain"]]
"""Operands from left to right, each after its operator. The first one's is AND."""


def parse(query: str) -> Chain:
    if len(query) > MAX_QUERY_CHARACTERS:
        problem = f"A query may have {MAX_QUERY_CHARACTERS:,} characters."
        raise QueryError(problem, "Split it.", query, MAX_QUERY_CHARACTERS, len(query))
    try:
        tree = _parser().parse(query.translate(_TYPOGRAPHY))
    except (UnexpectedCharacters, UnexpectedToken) as error:
        raise _explained(error, query) from None
    return _chain(tree, query, depth=0)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="chain", parser="lalr", lexer="basic")


def _chain(tree: Tree[Token], query: str, depth: int) -> Chain:
    chain: Chain = []
    operator: Operator | None = None
    for child in tree.children:
        if isinstance(child, Token):
            operator = _OPERATORS[child]
            continue
        operand: Term | Chain
        if child.data == "group":
            if chain and not operator:
                _refuse_bracket_in_word(chain[-1][1], query)
            operand = _group(child, query, depth + 1)
        else:
            tokens = cast(list[Token], child.children)
            if chain and not operator and tokens[0] == "&" and tokens[1:]:
                # Only here is it an operator. Elsewhere it is as in "prevention & control".
                operator, tokens = "AND", tokens[1:]
            elif chain and not operator and tokens[0].upper() in _OPERATORS:
                problem = f"{tokens[0].value!r} is no operator."
                raise _at(tokens[0], query, problem, f"Write {tokens[0].upper()}, in capitals.")
            operand = _term(tokens, query, lacks_operator=bool(chain) and not operator)
        chain.append((operator or "AND", operand))
        operator = None
    return chain


def _group(tree: Tree[Token], query: str, depth: int) -> Chain:
    opening, last = cast(Token, tree.children[0]), cast(Token, tree.children[-1])
    if depth > MAX_DEPTH:
        raise _at(opening, query, f"Brackets may be {MAX_DEPTH} deep.", "Drop the spare ones.")
    if last.type == "TAG":
        suggestion = f"Put {last} after each term, or quotes around a name that has brackets."
        raise _at(last, query, "A tag cannot follow a bracket.", suggestion)
    return _chain(cast(Tree[Token], tree.children[1]), query, depth)


def _refuse_bracket_in_word(before: Term | Chain, query: str) -> None:
    if isinstance(before, Term) and before.tag is None and query[before.end] == "(":
        suggestion = 'Put quotes around a name that has brackets, as in "25(OH)D"[tiab].'
        raise QueryError(
            "This bracket touches a word.", suggestion, query, before.start, before.end + 1
        )


def _term(tokens: list[Token], query: str, lacks_operator: bool) -> Term:
    start, end = _place(tokens[0])[0], _place(tokens[-1])[1]
    tag = tokens[-1][1:-1] if tokens[-1].type == "TAG" else None
    parts = tokens if tag is None else tokens[:-1]
    if not parts:
        raise _at(tokens[-1], query, "This tag has no term.", "Put it after its term.")
    text = " ".join(parts)
    is_quoted = any(each.type == "QUOTED" for each in parts)
    if is_quoted and not re.fullmatch(r'"[^"]*"( /.*)?', text) and tag is not None:
        if parts[-1] == "*":
            raise _at(parts[-1], query, "This * is outside the quotes.", "Move it inside them.")
        # The tag is the last part's, and so the first has none.
        return _term(parts[:1], query, lacks_operator)
    starts_line = not query[query.rfind("\n", 0, start) + 1 : start].strip()
    has_own_line = starts_line and parts[0].line != parts[-1].line
    text = text.replace('"', "").strip()
    return Term(text, tag, is_quoted, start, end, lacks_operator, has_own_line)


def _explained(error: UnexpectedCharacters | UnexpectedToken, query: str) -> QueryError:
    if isinstance(error, UnexpectedCharacters):
        problem, suggestion = {
            '"': ("This quote is never closed.", "Look for a missing one, here or earlier."),
            "[": ("This tag is never closed.", "End it with ]."),
            "]": ("No tag is open here.", "Start the tag with [."),
        }[error.char]
        start = error.pos_in_stream or 0
        return QueryError(problem, suggestion, query, start, start + 1)
    token = error.token
    if token.type == "$END":
        return _unfinished(query)
    if token.type == "TAG":
        return _at(token, query, "This tag has no term.", "Put one tag after each term.")
    if token.type == "CLOSE" and "WORD" not in error.expected:
        return _at(token, query, "No bracket is open here.", "Remove this one, or add its (.")
    suggestion = (
        "Write A NOT B, with no other operator." if token == "NOT" else "Add or remove one."
    )
    return _at(token, query, f"A term is missing before {token}.", suggestion)


def _unfinished(query: str) -> QueryError:
    tokens = list(_parser().lex(query.translate(_TYPOGRAPHY)))
    if not tokens:
        return QueryError("The query is empty.", "Try one like asthma[mh].", query, 0, len(query))
    if tokens[-1].type == "OPERATOR":
        return _at(
            tokens[-1], query, f"A term is missing after {tokens[-1]}.", "Add or remove one."
        )
    unclosed = []
    for token in tokens:
        if token.type == "OPEN":
            unclosed.append(token)
        elif token.type == "CLOSE":
            unclosed.pop()
    return _at(unclosed[-1], query, "This bracket is never closed.", "Add its ).")


def _at(token: Token, query: str, problem: str, suggestion: str) -> QueryError:
    return QueryError(problem, suggestion, query, *_place(token))


def _place(token: Token) -> tuple[int, int]:
    return token.start_pos or 0, token.end_pos or 0
