from tests.support.commands import _log_as_in_a_new_process, furnished, lab, meat, vicinal

__all__ = ["_log_as_in_a_new_process", "furnished", "lab", "meat", "vicinal"]
