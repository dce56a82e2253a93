"""Battles as data: scenes, physics, traces and scoring."""
