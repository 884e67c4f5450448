"""How stages reach a search server, NCBI and NLM."""

from pydantic import BaseModel, Field


class OutsideSettings(BaseModel):
    ncbi: bool = Field(False, description="Ask NCBI for related citations, which sends it PMIDs.")
