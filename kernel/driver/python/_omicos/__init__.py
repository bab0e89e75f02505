"""The part of an omicos kernel that must live inside Python."""
