"""C2PA Content Credentials: a signed record, inside the file, of how it was made."""

import io
import json
from collections.abc import Iterator
from typing import Any

import c2pa
from pydantic import JsonValue

from verimodal.data.images import read_bytes
from verimodal.forensics.exhibit import Exhibit
from verimodal.forensics.finding import Finding
from verimodal.forensics.generated import is_ai_source_type

NAME = "content_credentials"

# A file can name a server for its manifest, its certificate's status or its signer's identity.
# Asking would tell that server who is checking the picture.
_OFFLINE = {
    "verify": {"remote_manifest_fetch": False, "ocsp_fetch": False},
    "core": {"allowed_network_hosts": [], "decode_identity_assertions": False},
}
_UNTRUSTED, _EXPIRED = "signingCredential.untrusted", "signingCredential.expired"

_WITHOUT_RECORD = {
    "absent": "The file has no Content Credentials. Most pictures have none, and most platforms "
    "remove them, so this shows nothing.",
    "remote": "The file points to Content Credentials on a server. They were not fetched, because "
    "nothing leaves this machine.",
    "unreadable": "The file's Content Credentials, or the structure around them, could not be "
    "read, so they show nothing.",
}
_STATUS = {
    "valid": "The file is unchanged since it was signed in the name of {signer}; who holds that "
    "certificate was not checked, and a signature does not show that the scene is true.",
    "expired": "The file is unchanged since it was signed in the name of {signer}, but the "
    "certificate has expired, which alone is no sign of tampering.",
    "altered": "The file or its credentials were changed after signing in the name of {signer}; "
    "this does not show what changed, and a harmless re-save can cause it.",
    "invalid": "The credentials in the name of {signer} break the standard's rules and cannot be "
    "relied on, though no change to the picture was found.",
}


def examine(exhibit: Exhibit) -> Finding:
    store = _read_store(read_bytes(exhibit.ref))
    if isinstance(store, str):
        return exhibit.finding(NAME, _WITHOUT_RECORD[store], facts={"status": store})
    facts = summarise(store)
    detail = _STATUS[str(facts["status"])].format(signer=facts["signer"] or "an unnamed signer")
    if facts["declares_ai"]:
        detail = (
            f"Its Content Credentials declare that generative AI made all or part of it. {detail}"
        )
    flagged = bool(facts["declares_ai"]) or facts["status"] == "altered"
    return exhibit.finding(NAME, detail, flagged=flagged, facts=facts)


def summarise(store: dict[str, Any]) -> dict[str, JsonValue]:
    """The facts of a manifest store. Earlier manifests count as well as the active one."""
    manifests = store["manifests"]
    active = manifests.get(store.get("active_manifest"), {})
    results = store.get("validation_results", {})
    own = _failures(results.get("activeManifest", {}))
    failures = _failures(results)
    if any(code.endswith(".mismatch") and not code.startswith("timeStamp") for code in failures):
        status = "altered"
    elif store.get("validation_state") != "Invalid":
        status = "valid"
    else:
        status = "expired" if failures - {_UNTRUSTED} == {_EXPIRED} else "invalid"
    signature = active.get("signature_info", {})
    generator = next(_values(active.get("claim_generator_info"), "name"), None)
    return {
        "status": status,
        "signer": signature.get("issuer"),
        "signer_trusted": status == "valid" and _UNTRUSTED not in own,
        "signed": signature.get("time"),
        "software": generator or active.get("claim_generator"),
        "declares_ai": any(
            is_ai_source_type(str(kind)) for kind in _values(manifests, "digitalSourceType")
        ),
        "actions": [*sorted({str(action) for action in _values(manifests, "action")})],
        "manifests": len(manifests),
        "failures": [*sorted(failures)],
    }


def _read_store(content: bytes) -> dict[str, Any] | str:
    """The validated manifest store, or the status that says why there is none."""
    try:
        with (
            c2pa.Context.from_dict(_OFFLINE) as context,
            c2pa.Reader(io.BytesIO(content), context=context) as reader,
        ):
            return dict(json.loads(reader.json()))
    except (c2pa.C2paError.ManifestNotFound, c2pa.C2paError.NotSupported):
        return "absent"
    except c2pa.C2paError as error:
        return "remote" if str(error).startswith("Remote") else "unreadable"


def _failures(results: object) -> set[str]:
    return {failure["code"] for group in _values(results, "failure") for failure in group}


def _values(tree: object, key: str) -> Iterator[Any]:
    """Every value under this key, at any depth: its place differs between versions of C2PA."""
    if isinstance(tree, dict):
        for name, value in tree.items():
            if name.rpartition(":")[2].lower() == key.lower():
                yield value
            else:
                yield from _values(value, key)
    elif isinstance(tree, list):
        for item in tree:
            yield from _values(item, key)
