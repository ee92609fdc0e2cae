#pragma once

#include <string>
#include <string_view>
#include <vector>

// The editor's work on a file's content. Bytes that an edit does not touch stay as they are.
namespace glovebox::helper {

struct EditedText {
    std::string content;
    size_t firstLine; ///< Of the new text, counting from 1.
    size_t lastLine;
};

/// Each with its line ending, which the last may lack.
std::vector<std::string_view> splitLines(std::string_view content);

/// Lines `first` to `last`, or as many as there are, numbered as by `cat -n`.
std::string numberLines(std::string_view content, size_t first, size_t last);

/// Needs exactly one occurrence. In a file with CRLF endings, "\n" in either text stands for CRLF.
EditedText replaceOnce(std::string_view content, std::string_view oldText, std::string_view newText);

/// Inserts whole lines after line `line`; 0 is the top.
EditedText insertLines(std::string_view content, long long line, std::string_view text);

} // namespace glovebox::helper
