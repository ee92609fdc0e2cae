#include "Trust.h"

#include "Spawn.h"

#include <cstdio>
#include <filesystem>
#include <mutex>

#include <fcntl.h>
#include <unistd.h>

namespace glovebox::helper {

namespace {

/// The templates point Firefox and Node at this file, and everything else at the bundle.
constexpr auto authorityFile = "/etc/ssl/certs/glovebox.pem";
constexpr auto bundleFile = "/etc/ssl/certs/ca-certificates.crt";
constexpr auto javaStore = "/etc/ssl/certs/java/cacerts";

void replaceFile(const std::string &path, const std::string &content)
{
    putFile(path + ".new", content);
    checked(std::rename((path + ".new").c_str(), path.c_str()), "replace " + path);
}

/// Chromium reads no bundle. Its policy takes the certificate without PEM's frame and line breaks.
void trustInChromium(const std::string &certificate)
{
    const size_t begin = certificate.find('\n');
    std::string encoded = certificate.substr(begin, certificate.find("-----END") - begin);
    std::erase_if(encoded, [](char each) { return each == '\n' || each == '\r'; });
    const std::string folder = "/etc/chromium/policies/managed";
    std::filesystem::create_directories(folder);
    putFile(folder + "/glovebox-authority.json", Json{{"CACertificates", Json::array({encoded})}}.dump());
}

bool runKeytool(std::vector<std::string> arguments)
{
    arguments.insert(arguments.begin(), {"keytool", "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"});
    arguments.insert(arguments.end(), {"-alias", "glovebox", "-keystore", javaStore, "-storepass", "changeit"});
    Child keytool({.arguments = std::move(arguments), .environment = desktopEnvironment({}), .asRoot = true});
    if (!waitReadable(keytool.ending(), 25s))
        keytool.killGroup();
    return keytool.wait() == 0;
}

/// A Java that does not work must not keep the sandbox from starting.
void trustInJava(bool hasEarlierAuthority)
{
    if (access(javaStore, F_OK) != 0)
        return;
    if (hasEarlierAuthority)
        runKeytool({"-delete"});
    if (!runKeytool({"-importcert", "-noprompt", "-file", authorityFile}))
        logLine("Java's keytool did not take the sandbox's authority.");
}

} // namespace

Reply trustAuthority(const Request &request)
{
    std::string certificate = request.blob();
    if (!certificate.starts_with("-----BEGIN CERTIFICATE-----"))
        throw badInput("The blob is not a certificate in PEM form.");
    if (!certificate.ends_with('\n'))
        certificate += '\n';

    static std::mutex files;
    const std::lock_guard lock(files);
    // Every sandbox's start waits for this, so the bundle is written anew only if it holds an earlier authority.
    const std::string previous = fileContent(authorityFile);
    if (!previous.empty()) {
        std::string bundle = fileContent(bundleFile);
        if (const size_t at = bundle.find(previous); at != std::string::npos)
            replaceFile(bundleFile, bundle.erase(at, previous.size()));
    }
    const Fd bundle(checked(open(bundleFile, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644), "open the bundle"));
    checked(writeAll(bundle.get(), certificate) ? 0 : -1, "add to the bundle");
    putFile(authorityFile, certificate);
    // Here it survives a run of update-ca-certificates.
    putFile("/usr/local/share/ca-certificates/glovebox-sandbox.crt", certificate);
    trustInChromium(certificate);
    trustInJava(!previous.empty());
    return {};
}

} // namespace glovebox::helper
