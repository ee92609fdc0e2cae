#include "Transfers.h"

#include <filesystem>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace glovebox::helper {

namespace {

namespace fs = std::filesystem;

/// Leaves room for the rest of a message.
constexpr size_t largestPart = 960 * kibibyte;

Json describeFile(const fs::directory_entry &entry, const fs::file_status &status, const std::string &path)
{
    std::error_code ignored;
    if (fs::is_regular_file(status))
        return {{"path", path}, {"type", "file"}, {"size", entry.file_size(ignored)}};
    return {{"path", path}, {"type", fs::is_directory(status) ? "folder" : "other"}};
}

Child startClipboardProgram(const Environment &environment, const char *direction, std::vector<int> descriptors)
{
    return Child({.arguments = {"xclip", "-selection", "clipboard", direction},
                  .environment = environment,
                  .descriptors = std::move(descriptors)});
}

/// The program that owns the clipboard may never answer.
void awaitOrEnd(Child &child, int descriptor)
{
    if (waitReadable(descriptor, 30s))
        return;
    child.killGroup();
    child.wait();
    throw Problem("The clipboard did not answer.");
}

} // namespace

Reply listFiles(const Request &request)
{
    restrictThreadToDesktopUser();
    const fs::path top = request.required<std::string>("path");
    std::error_code error;
    const fs::directory_entry first(top, error);
    if (!fs::exists(first.status(error)))
        throw Problem("There is no " + top.string() + " in the guest.", "not_found");
    Json entries = Json::array({describeFile(first, first.status(), "")});
    if (!first.is_directory() || !request.flag("recursive"))
        return {{{"entries", entries}}};
    size_t size = 0;
    for (const auto &entry : fs::recursive_directory_iterator(top, fs::directory_options::skip_permission_denied)) {
        entries.push_back(describeFile(entry, entry.symlink_status(), entry.path().lexically_relative(top).string()));
        size += entries.back().dump(-1, ' ', false, Json::error_handler_t::replace).size() + 1;
        if (size > largestPart)
            throw badInput(top.string() + " holds too many files for one transfer. Pack them into an archive.");
    }
    return {{{"entries", entries}}};
}

Reply readFilePart(const Request &request)
{
    restrictThreadToDesktopUser();
    const auto path = request.required<std::string>("path");
    const Fd file(checked(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC), "read " + path));
    checked(lseek(file.get(), request.required<off_t>("offset"), SEEK_SET) < 0 ? -1 : 0, "read " + path);
    return {.blob = readUpTo(file.get(), largestPart)};
}

Reply writeFilePart(const Request &request)
{
    const bool isReadOnly = request.flag("readOnly");
    if (!isReadOnly)
        restrictThreadToDesktopUser();
    const fs::path path = request.required<std::string>("path");
    fs::create_directories(request.flag("folder") ? path : path.parent_path());
    if (request.flag("folder"))
        return {};
    const mode_t mode = (request.flag("executable") ? 0755 : 0644) & (isReadOnly ? 0555 : 0777);
    const int flags =
        O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC | (request.flag("append") ? O_APPEND : O_TRUNC);
    const Fd file(checked(open(path.c_str(), flags, mode), "write " + path.string()));
    if (isReadOnly)
        checked(fchown(file.get(), 0, 0), "protect " + path.string());
    checked(fchmod(file.get(), mode), "write " + path.string());
    checked(writeAll(file.get(), request.blob()) ? 0 : -1, "write " + path.string());
    return {};
}

Reply readClipboard(const Environment &environment, const Request & /*request*/)
{
    Pipe output = makePipe();
    Child reader = startClipboardProgram(environment, "-out", {-1, output.writer.get()});
    output.writer.close();
    std::string text;
    for (std::string part = "."; !part.empty() && text.size() <= largestPart; text += part) {
        awaitOrEnd(reader, output.reader.get());
        part = readSome(output.reader.get(), largestPart + 1 - text.size());
    }
    reader.killGroup();
    reader.wait();
    return {.blob = text};
}

Reply writeClipboard(const Environment &environment, const Request &request)
{
    const Fd input = memoryFile(request.blob());
    // It leaves a child behind, which serves the text until something else is copied.
    Child writer = startClipboardProgram(environment, "-in", {input.get()});
    awaitOrEnd(writer, writer.ending());
    if (writer.wait() != 0)
        throw Problem("The clipboard could not be set.");
    return {};
}

} // namespace glovebox::helper
