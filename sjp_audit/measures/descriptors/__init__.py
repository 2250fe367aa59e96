"""What the data would teach a model: skewed descriptors, phrases that give the outcome away, and repeated texts."""

from sjp_audit.measures.descriptors.cache import StudyCache
from sjp_audit.measures.descriptors.findings import descriptor_accounts
from sjp_audit.measures.descriptors.leak_findings import leak_accounts
from sjp_audit.measures.descriptors.leaks import scan_for_leaks
from sjp_audit.measures.descriptors.repeat_findings import find_overlaps, repeat_accounts
from sjp_audit.measures.descriptors.study import Association, DescriptorStudy, study_descriptors

__all__ = [
    "Association",
    "DescriptorStudy",
    "StudyCache",
    "descriptor_accounts",
    "find_overlaps",
    "leak_accounts",
    "repeat_accounts",
    "scan_for_leaks",
    "study_descriptors",
]
