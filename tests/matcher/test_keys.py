import pytest

from lore_matcher.keys import is_distinctive, keys_of, rejection_key

STOCK = {
    "C and C++": [
        "#include <stdio.h>",
        "#pragma once",
        "using namespace std;",
        "int main(int argc, char **argv) {",
        "return nullptr;",
    ],
    "C#": [
        "using System;",
        "using System.Collections.Generic;",
        "[TestMethod]",
        "catch (Exception ex)",
    ],
    "Go": ["if err != nil {", "t.Parallel()", "package main", "defer func() {"],
    "Java": [
        "@Override",
        "import java.util.ArrayList;",
        "public static void main(String[] args) {",
        "@BeforeEach",
    ],
    "JavaScript": ["'use strict';", "} catch (error) {", "beforeEach(async () => {"],
    "Kotlin": ["fun main() {", "} catch (e: Exception) {", "import kotlin.math.absoluteValue"],
    "PHP": ["declare(strict_types=1);", "return $this;", "} catch (\\Exception $e) {"],
    "Python": [
        "from __future__ import annotations",
        "from typing import Any",
        "@staticmethod",
        'if __name__ == "__main__":',
        "except Exception as e:",
    ],
    "Ruby": ["# frozen_string_literal: true", "require 'json'", "rescue => e", "protected"],
    "Rust": [
        "#[derive(Debug)]",
        "#[derive(Debug, Clone, PartialEq, Eq)]",
        "#[cfg(test)]",
        "use std::collections::HashMap;",
        "use super::*;",
        "fn main() {",
    ],
    "Swift": ["import Foundation", "guard let self else { return }", "super.init()", "@MainActor"],
}


@pytest.mark.parametrize("language", STOCK)
def test_stock_code_is_not_distinctive(language):
    assert list(filter(is_distinctive, keys_of(STOCK[language]))) == []


@pytest.mark.parametrize(
    "line",
    [
        "#[derive(Debug, Invoice)]",
        "using Shop.Billing.Invoices;",
        "use crate::billing::Invoice;",
        "public static void refund() {",
        "guard let cart else { return }",
        "user.age = 18",
        "required: true",
        "require.Equal(t, 3, count)",
        "重试三次",
    ],
)
def test_a_line_with_words_of_its_own_is_distinctive(line):
    assert is_distinctive(*keys_of([line]))


def test_a_stored_rejection_still_names_its_line():
    assert rejection_key(*keys_of(["  total = add(‘a’, `b`);"])) == "28c53d740be14582"
