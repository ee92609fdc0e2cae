#include "RunCode.h"

#include "Jail.h"
#include "TextEdit.h"

#include <filesystem>

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace glovebox::helper {

namespace {

constexpr auto wasiRunner = "/usr/lib/glovebox/run-wasi.js";
constexpr size_t largestModule = 64 * mebibyte;
constexpr size_t mostGrants = 32;
/// More than the jail allows, so that it is the jail's limit, which can be named, that a run meets.
constexpr auto nodeHeap = "--max-old-space-size=4096";

/// From "data", "./data/" or "/work/data" to "/work/data".
std::string pathInWorkFolder(const std::string &name)
{
    std::string path = (std::filesystem::path(workFolder) / name / "").lexically_normal();
    if (!path.starts_with(std::string(workFolder) + "/") || path.find('\0') != std::string::npos)
        throw badInput("\"" + name + "\" is outside the work folder, " + workFolder + ".");
    path.pop_back();
    return path;
}

Fd openWithoutLinks(const std::string &path, int flags)
{
    open_how how{.flags = static_cast<uint64_t>(flags | O_CLOEXEC), .resolve = RESOLVE_NO_SYMLINKS};
    Fd opened(static_cast<int>(syscall(SYS_openat2, AT_FDCWD, path.c_str(), &how, sizeof how)));
    if (!opened.isOpen() && errno == ELOOP)
        throw badInput(path + " is, or lies behind, a symbolic link, and those are not followed.");
    if (!opened.isOpen())
        throw badInput("Cannot open " + path + ": " + std::generic_category().message(errno) + ".");
    return opened;
}

Fd openFolder(const std::string &path)
{
    return openWithoutLinks(path, O_PATH | O_DIRECTORY);
}

std::string wasiModule(const Request &request)
{
    std::string module = request.blob();
    if (module.empty()) {
        const std::string path = pathInWorkFolder(request.required<std::string>("path"));
        module = readUpTo(openWithoutLinks(path, O_RDONLY | O_NONBLOCK).get(), largestModule + 1);
    }
    if (module.size() > largestModule)
        throw badInput("The module is larger than the limit of 64 MiB.");
    if (!module.starts_with(std::string_view("\0asm", 4)))
        throw badInput("The module is not a WebAssembly binary.");
    return module;
}

/// Returns the granted paths as JSON, for the runner.
std::string grantFolders(Jail &jail, const Request &request)
{
    // Sorted, so that a folder is mounted before those inside it.
    std::map<std::string, bool> grants;
    for (const Json &folder : request.optional<std::vector<Json>>("folders").value_or(std::vector<Json>())) {
        const Request grant(folder, {});
        const std::string path = pathInWorkFolder(grant.required<std::string>("name"));
        if (!grants.insert({path, grant.flag("writable")}).second)
            throw badInput(path + " is granted twice.");
    }
    if (grants.size() > mostGrants)
        throw badInput("At most " + std::to_string(mostGrants) + " folders can be granted.");
    Json paths = Json::array();
    for (const auto &[path, writable] : grants) {
        jail.addFolder(openFolder(path), path, writable, false);
        paths.push_back(path);
    }
    return paths.dump();
}

/// Node 18 tells a module from a script by the file's name alone.
bool isEsModule(const std::string &code)
{
    const auto declares = [](std::string_view line) {
        return line.starts_with("import ") || line.starts_with("export ");
    };
    const auto mentions = [&code](const char *text) { return code.find(text) != std::string::npos; };
    return std::ranges::any_of(splitLines(code), declares) || (mentions("await ") && !mentions("require("));
}

std::vector<std::string> prepareCommand(Jail &jail, const Request &request)
{
    const auto language = request.required<std::string>("language");
    if (language == "wasi") {
        const std::string module = jail.addFile("main.wasm", wasiModule(request));
        return {"node", nodeHeap, "--no-warnings", wasiRunner, module, grantFolders(jail, request)};
    }
    jail.addSystem();
    jail.addFolder(openFolder(workFolder), workFolder, true, true);
    const auto code = request.required<std::string>("code");
    if (language == "python")
        return {"python3", "-u", jail.addFile("main.py", code)};
    if (language == "javascript")
        return {"node", nodeHeap, jail.addFile(isEsModule(code) ? "main.mjs" : "main.js", code)};
    if (language == "shell")
        return {"bash", jail.addFile("main.sh", code)};
    throw badInput("The languages are python, javascript, shell and wasi.");
}

} // namespace

Reply runCode(const Environment &desktop, const Request &request)
{
    if (access(wasiRunner, F_OK) != 0)
        throw badInput("This sandbox cannot run code. Use the `code` template, or one that extends it.");
    Jail jail;
    std::vector<std::string> command = prepareCommand(jail, request);
    for (std::string &argument :
         request.optional<std::vector<std::string>>("args").value_or(std::vector<std::string>()))
        command.push_back(std::move(argument));
    const Environment environment{{"HOME", "/tmp"},
                                  {"LANG", "C.UTF-8"},
                                  {"NODE_PATH", workFolder},
                                  {"PATH", desktop.at("PATH")},
                                  {"PYTHONDONTWRITEBYTECODE", "1"},
                                  {"PYTHONPATH", workFolder}};
    return {jail.run(request, command, environment)};
}

} // namespace glovebox::helper
