"""How stages reach a search server, NCBI and NLM."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, Field, FilePath, SecretStr


def _address(url: str) -> str:
    parts = urlsplit(url.strip())
    if "@" in url:
        raise ValueError("addresses are logged, so give credentials in settings of their own")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("give an address that starts with http:// or https://")
    return parts.geturl().rstrip("/")


def _pasted(secret: SecretStr) -> SecretStr:
    """A key from a file ends with a line break, and an HTTP library would protest and quote it."""
    return SecretStr("".join(secret.get_secret_value().split()))


Address = Annotated[str, AfterValidator(_address)]
Key = Annotated[SecretStr, AfterValidator(_pasted)]


class OutsideSettings(BaseModel):
    search_url: Address | None = Field(
        None, description="A search server to find BM25 neighbors in, in place of the bundle."
    )
    search_engine: Literal["elasticsearch", "opensearch"] = Field(
        "elasticsearch", description="`elasticsearch` or `opensearch`."
    )
    search_index: str = Field(
        "meshstream",
        pattern=r"^[a-z0-9][a-z0-9._-]{0,99}$",
        description="The alias that is searched, and that `index` moves.",
    )
    search_api_key: Key | None = Field(None, description="An Elasticsearch API key, as `encoded`.")
    search_username: str | None = Field(None, description="The search server's user name.")
    search_password: SecretStr | None = Field(None, description="That user's password.")
    search_ca_file: FilePath | None = Field(
        None, description="The authorities to trust for it, as PEM, in place of the system's."
    )

    ncbi: bool = Field(False, description="Ask NCBI for related citations, which sends it PMIDs.")
    ncbi_email: str | None = Field(
        None, description="Where NCBI can reach you before it blocks your address."
    )
    ncbi_api_key: Key | None = Field(
        None, description="Raises NCBI's limit from 3 requests a second to 10."
    )
    ncbi_url: Address = Field(
        "https://eutils.ncbi.nlm.nih.gov/entrez/eutils", description="Where the E-utilities are."
    )
    ncbi_timeout_seconds: float = Field(
        30, gt=0, description="How long NCBI may be silent before a request is tried again."
    )

    pubmed_url: Address = Field(
        "https://ftp.ncbi.nlm.nih.gov/pubmed",
        description="The folder that holds `baseline/` and `updatefiles/`, or a mirror of it.",
    )
    mesh_url: Address = Field(
        "https://nlmpubs.nlm.nih.gov/projects/mesh",
        description="The folder that holds MeSH's editions, or a mirror of it.",
    )
    follow_last: int | None = Field(
        None,
        ge=1,
        description="How many of the newest update files the first `feed --follow` starts with. "
        "If not set, all since the baseline.",
    )
    follow_seconds: float = Field(
        900, gt=0, description="How often `feed --follow` looks for a new update file."
    )
