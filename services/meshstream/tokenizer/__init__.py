"""Stage 1: words, search terms and MeSH vocabulary matches (Rios and Kavuluru, section III-A).

Matching runs a phrase's words together, so that "IL-6" finds "IL6", and turns inverted names round.
An abbreviation that a text defines counts as its long form from there on. Stated ages and ranges
match the age check tags. `best` also reads the context:

- "hepatitis E", "type I": A letter or number is joined to the word before it as a term, and Roman
  numerals equal Arabic ones.
- "hepatitis B and C": Each item of the list is matched.
- CAT, FISH: Up to five capitals that spell a heading's name are a symbol.
- "ASTHMA IN CATS": A text that is all in capitals is read as if only its acronyms were.
- "the Cyclop Nature Reserve": One word of a proper name does not match an entry term.
- "followed for 3.8 years": A span of time is no age if the words around it call it a duration.
"""

from meshstream.tokenizer.stage import Tokenizer

__all__ = ["Tokenizer"]
