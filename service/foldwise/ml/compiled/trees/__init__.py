"""Compiled loops of trees and forests."""
