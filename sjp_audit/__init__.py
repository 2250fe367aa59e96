"""A release gate for text classifiers.

This module stays empty because every pytest run imports it with the plugin. Start at `sjp_audit.loading`.
"""
