#include "TextEdit.h"

#include "System.h"

#include <algorithm>

namespace glovebox::helper {

namespace {

constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";

size_t countBreaks(std::string_view text)
{
    return static_cast<size_t>(std::ranges::count(text, '\n'));
}

/// How the line at `position` ends, or else the one before it.
bool usesCrlfAt(std::string_view content, size_t position)
{
    size_t end = content.find('\n', position);
    if (end == std::string_view::npos)
        end = content.rfind('\n');
    return end != std::string_view::npos && end > 0 && content[end - 1] == '\r';
}

std::string withCrlf(std::string_view text)
{
    std::string converted;
    for (const char byte : text) {
        if (byte == '\n' && !converted.ends_with('\r'))
            converted += '\r';
        converted += byte;
    }
    return converted;
}

/// Overlapping ones count, since either could be meant.
std::vector<size_t> firstOccurrences(std::string_view content, std::string_view text)
{
    constexpr size_t most = 10;
    std::vector<size_t> found;
    for (size_t at = content.find(text); at != std::string_view::npos && found.size() < most;
         at = content.find(text, at + 1))
        found.push_back(at);
    return found;
}

EditedText splice(std::string_view content, size_t position, size_t length, std::string_view text)
{
    const size_t line = countBreaks(content.substr(0, position)) + 1;
    return {std::string(content).replace(position, length, text), line, line + countBreaks(text)};
}

} // namespace

std::vector<std::string_view> splitLines(std::string_view content)
{
    std::vector<std::string_view> lines;
    while (!content.empty()) {
        lines.push_back(content.substr(0, std::min(content.find('\n'), content.size() - 1) + 1));
        content.remove_prefix(lines.back().size());
    }
    return lines;
}

std::string numberLines(std::string_view content, size_t first, size_t last)
{
    constexpr size_t width = 6;
    if (content.starts_with(byteOrderMark))
        content.remove_prefix(byteOrderMark.size());
    const auto lines = splitLines(content);
    std::string numbered;
    for (size_t number = first; number <= std::min(last, lines.size()); ++number) {
        std::string_view line = lines[number - 1];
        line.remove_suffix(line.ends_with("\r\n") ? 2 : static_cast<size_t>(line.ends_with('\n')));
        const std::string digits = std::to_string(number);
        numbered.append(width - std::min(width, digits.size()), ' ').append(digits).append("\t").append(line) += '\n';
    }
    return numbered;
}

EditedText replaceOnce(std::string_view content, std::string_view oldText, std::string_view newText)
{
    if (oldText.empty())
        throw badInput("Nothing was replaced: `old_str` is empty.");
    std::string sought = usesCrlfAt(content, 0) ? withCrlf(oldText) : std::string(oldText);
    auto found = firstOccurrences(content, sought);
    // A file may have both kinds of ending.
    for (const std::string &other : {std::string(oldText), withCrlf(oldText)}) {
        if (found.empty())
            found = firstOccurrences(content, sought = other);
    }
    if (found.empty())
        throw badInput("Nothing was replaced: `old_str` does not appear in the file. It must match exactly, spaces "
                       "and tabs included.");
    if (found.size() > 1) {
        std::string lines;
        for (const size_t at : found)
            lines += (lines.empty() ? "" : ", ") + std::to_string(countBreaks(content.substr(0, at)) + 1);
        throw badInput("Nothing was replaced: `old_str` appears more than once, in lines " + lines +
                       ". Include more of the text around it.");
    }
    const bool crlf = usesCrlfAt(content, found[0]) && sought == withCrlf(sought);
    return splice(content, found[0], sought.size(), crlf ? withCrlf(newText) : std::string(newText));
}

EditedText insertLines(std::string_view content, long long line, std::string_view text)
{
    const auto lines = splitLines(content);
    if (line < 0 || line > std::ssize(lines)) {
        throw badInput("`insert_line` is " + std::to_string(line) + ", but must be from 0 to " +
                       std::to_string(lines.size()) + ", the file's last line.");
    }
    size_t position = content.starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
    if (line > 0)
        position = static_cast<size_t>(lines[line - 1].data() - content.data()) + lines[line - 1].size();
    std::string inserted(text);
    if (line > 0 && !lines[line - 1].ends_with('\n'))
        inserted.insert(0, "\n");
    else if (!inserted.ends_with('\n'))
        inserted += '\n';
    return splice(content, position, 0, usesCrlfAt(content, position) ? withCrlf(inserted) : inserted);
}

} // namespace glovebox::helper
