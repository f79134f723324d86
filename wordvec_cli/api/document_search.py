from wordvec_cli.api.documents import document_searcher, search_documents
from wordvec_cli.documents.nearest import DocumentSearcher, Hit

__all__ = ["DocumentSearcher", "Hit", "document_searcher", "search_documents"]
