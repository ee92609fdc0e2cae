#include "Editor.h"

#include "Spawn.h"
#include "Utf8.h"

#include <filesystem>
#include <set>

#include <fcntl.h>
#include <unistd.h>

namespace glovebox::helper {

namespace {

namespace fs = std::filesystem;

constexpr size_t largestFile = 16 * mebibyte;
constexpr size_t largestHistory = 48 * mebibyte;
constexpr size_t linesAroundEdit = 4;
constexpr long long usualViewLength = 16'000;
/// Even as six-byte JSON escapes, this many characters fit a message.
constexpr long long longestView = 150'000;

Problem fileProblem(const std::string &verb, const std::string &path)
{
    return badInput("Cannot " + verb + " " + path + ": " + std::generic_category().message(errno) + ".");
}

/// Checked before it is opened too, since opening a device or a FIFO has effects.
Fd openRegularFile(const std::string &path, int flags)
{
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (fs::is_directory(status))
        throw badInput(path + " is a directory. Only `view` works on directories.");
    if (fs::exists(status) && !fs::is_regular_file(status))
        throw badInput(path + " is not a regular file.");
    Fd file(open(path.c_str(), flags | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0644));
    if (!file.isOpen() && errno == ENOENT)
        throw badInput("The path " + path + " does not exist.");
    if (!file.isOpen())
        throw fileProblem(flags == O_RDONLY ? "read" : "write", path);
    return file;
}

std::string loadText(const std::string &path)
{
    std::string content = readUpTo(openRegularFile(path, O_RDONLY).get(), largestFile + 1);
    if (content.size() > largestFile)
        throw badInput(path + " is larger than the editor's limit of 16 MiB.");
    if (content.starts_with("\xff\xfe") || content.starts_with("\xfe\xff"))
        throw badInput(path + " is UTF-16 text. Convert it to UTF-8 first, with iconv.");
    return content;
}

/// In place, so that the file keeps its mode, its owner and its links.
void saveText(const std::string &path, const std::string &content, int flags = 0)
{
    const Fd file = openRegularFile(path, O_WRONLY | flags);
    const auto size = static_cast<off_t>(content.size());
    // Finds a full disk before anything is overwritten.
    if (size > 0 && fallocate(file.get(), FALLOC_FL_KEEP_SIZE, 0, size) != 0 && errno == ENOSPC)
        throw fileProblem("write", path);
    if (!writeAll(file.get(), content) || ftruncate(file.get(), size) != 0)
        throw fileProblem("write", path);
}

void listFolder(const fs::path &folder, int levels, std::string &listing)
{
    std::error_code error;
    std::set<fs::directory_entry> entries;
    for (fs::directory_iterator it(folder, error), end; it != end && entries.size() < 20'000; it.increment(error)) {
        if (!it->path().filename().native().starts_with('.'))
            entries.insert(*it);
    }
    for (const fs::directory_entry &entry : entries) {
        if (listing.size() > mebibyte)
            return;
        const bool isFolder = !entry.is_symlink(error) && entry.is_directory(error);
        listing += entry.path().native() + (isFolder ? "/\n" : "\n");
        if (isFolder && levels > 1)
            listFolder(entry.path(), levels - 1, listing);
    }
}

std::string viewPath(const std::string &path, const std::optional<std::vector<long long>> &range)
{
    if (std::error_code error; fs::is_directory(path, error)) {
        if (range)
            throw badInput("`view_range` is for files, and " + path + " is a directory.");
        if (!Fd(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)).isOpen())
            throw fileProblem("read", path);
        std::string listing = "The files and directories in " + path + ", two levels deep, without hidden ones:\n";
        listFolder(path, 2, listing);
        return listing;
    }
    const std::string content = loadText(path);
    if (content.empty())
        return path + " is empty.";
    const auto lines = std::ssize(splitLines(content));
    const std::vector<long long> shown = range.value_or(std::vector<long long>{1, -1});
    if (shown.size() != 2 || shown[0] < 1 || shown[0] > lines || (shown[1] != -1 && shown[1] < shown[0])) {
        throw badInput("`view_range` must be [first, last], with first from 1 to " + std::to_string(lines) +
                       ", the file's last line, and last either -1 or not before first.");
    }
    const auto first = static_cast<size_t>(shown[0]);
    const size_t last = std::min<size_t>(static_cast<size_t>(shown[1]), first + longestView);
    return "Here's the result of running `cat -n` on " + path + ":\n" + numberLines(content, first, last);
}

std::string clipped(const std::string &text, long long limit)
{
    const std::string_view kept = firstCharacters(text, static_cast<size_t>(std::clamp(limit, 1LL, longestView)));
    if (kept.size() == text.size())
        return text;
    return std::string(kept) + "\n<response clipped: view a part with `view_range`, or search with `grep -n`>";
}

} // namespace

Reply Editor::handle(const Request &request)
{
    const auto command = request.required<std::string>("command");
    const auto path = request.required<std::string>("path");
    if (!path.starts_with('/') || path.find('\0') != std::string::npos)
        throw badInput("The path must be absolute, starting with \"/\", as in " + std::string(desktopHome) + "/a.txt.");
    restrictThreadToDesktopUser();

    const std::lock_guard lock(m_mutex);
    std::string text;
    if (command == "view") {
        text = viewPath(path, request.optional<std::vector<long long>>("view_range"));
    } else if (command == "create") {
        text = create(path, request.required<std::string>("file_text"));
    } else if (command == "str_replace") {
        const std::string before = loadText(path);
        const auto newText = request.optional<std::string>("new_str").value_or("");
        text = apply(path, before, replaceOnce(before, request.required<std::string>("old_str"), newText));
    } else if (command == "insert") {
        const std::string before = loadText(path);
        const bool olderTool =
            !request.optional<std::string>("insert_text") && request.optional<std::string>("new_str");
        const auto newText = request.required<std::string>(olderTool ? "new_str" : "insert_text");
        text = apply(path, before, insertLines(before, request.required<long long>("insert_line"), newText));
    } else if (command == "undo_edit") {
        text = undo(path);
    } else {
        throw badInput("The editor's commands are view, create, str_replace, insert and undo_edit.");
    }
    return {{{"text", clipped(text, request.optional<long long>("max_characters").value_or(usualViewLength))}}};
}

std::string Editor::create(const std::string &path, const std::string &content)
{
    std::error_code error;
    if (fs::exists(fs::symlink_status(path, error)))
        throw badInput(path + " already exists, and `create` does not overwrite. Edit it, or delete it first.");
    const fs::path folder = fs::path(path).parent_path();
    if (fs::create_directories(folder, error); error)
        throw badInput("Cannot make the directory " + folder.native() + ": " + error.message() + ".");
    saveText(path, content, O_CREAT | O_EXCL);
    remember(path, {});
    return "File created successfully at: " + path;
}

std::string Editor::apply(const std::string &path, std::string before, const EditedText &edited)
{
    saveText(path, edited.content);
    remember(path, std::move(before));
    const size_t first = std::max(edited.firstLine, linesAroundEdit + 1) - linesAroundEdit;
    return "The file " + path + " has been edited. The lines around the change:\n" +
           numberLines(edited.content, first, edited.lastLine + linesAroundEdit);
}

std::string Editor::undo(const std::string &path)
{
    std::error_code error;
    const auto version = std::ranges::find(m_history, fs::weakly_canonical(path, error).native(), &Version::path);
    if (version == m_history.end())
        throw badInput("There is no edit of " + path + " to undo.");
    const bool existed = version->content.has_value();
    if (existed)
        saveText(path, *version->content, O_CREAT);
    else if (unlink(version->path.c_str()) != 0 && errno != ENOENT)
        throw fileProblem("delete", path);
    m_history.erase(version);
    return existed ? "The last edit of " + path + " is undone. " + viewPath(path, {})
                   : "The creation of " + path + " is undone: the file is deleted.";
}

void Editor::remember(const std::string &path, std::optional<std::string> content)
{
    std::error_code error;
    m_history.push_front({fs::weakly_canonical(path, error), std::move(content)});
    size_t total = 0;
    const auto firstTooOld = std::ranges::find_if(m_history, [&total](const Version &version) {
        total += 4 * kibibyte + (version.content ? version.content->size() : 0);
        return total > largestHistory;
    });
    m_history.erase(firstTooOld, m_history.end());
}

} // namespace glovebox::helper
