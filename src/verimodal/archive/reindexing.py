"""Moving an archive to other encoders. It stays searchable, and changes over in one step."""

from verimodal.archive.database import Database, Encoders, write_encoders
from verimodal.archive.indexing import Indexer
from verimodal.archive.rows import read_picture
from verimodal.core.progress import progress
from verimodal.features.extractor import Extractor

_PICTURES_AT_ONCE = 16
_CLAIMS_AT_ONCE = 512


def reindex(database: Database, extractor: Extractor, encoders: Encoders) -> None:
    indexer = Indexer(extractor, encoders)
    tried: set[str] = set()
    while True:
        with database.writing() as db:
            digests = [row[0] for row in db.execute("SELECT digest FROM pictures")]
            claims = {row[0]: row[1] for row in db.execute("SELECT text, number FROM claims")}
            pictures_left = [digest for digest in digests if digest not in tried]
            claims_left = [text for text in claims if text not in indexer.claims]
            # Posts that were added while the rest were encoded take another round.
            if not pictures_left and not claims_left:
                db.execute("DELETE FROM views")
                db.execute("DELETE FROM vectors")
                indexer.store_views(db, digests)
                indexer.store_claims(db, claims)
                write_encoders(db, indexer.encoders)
                return

        with progress("Reindexing", len(pictures_left) + len(claims_left)) as advance:
            for start in range(0, len(pictures_left), _PICTURES_AT_ONCE):
                part = pictures_left[start : start + _PICTURES_AT_ONCE]
                with database.reading() as db:
                    found = {digest: ref for digest in part if (ref := read_picture(db, digest))}
                indexer.encode_pictures(found.values())
                tried.update(found)
                advance(len(part))
            for start in range(0, len(claims_left), _CLAIMS_AT_ONCE):
                part = claims_left[start : start + _CLAIMS_AT_ONCE]
                indexer.encode_claims(part)
                advance(len(part))
