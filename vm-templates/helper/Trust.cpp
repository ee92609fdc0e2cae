#include "Trust.h"

#include "Spawn.h"

#include <cstdio>
#include <cstring>
#include <filesystem>
#include <mutex>

#include <arpa/inet.h>
#include <fcntl.h>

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

/// Without PEM's frame and line breaks.
std::string base64Of(const std::string &certificate)
{
    const size_t begin = certificate.find('\n');
    std::string encoded = certificate.substr(begin, certificate.find("-----END") - begin);
    std::erase_if(encoded, [](char each) { return each == '\n' || each == '\r'; });
    return encoded;
}

/// Chromium reads no bundle, but takes a policy.
void trustInChromium(const std::string &encoded)
{
    const std::string folder = "/etc/chromium/policies/managed";
    std::filesystem::create_directories(folder);
    putFile(folder + "/glovebox-authority.json", Json{{"CACertificates", Json::array({encoded})}}.dump());
}

std::string outputOf(std::vector<std::string> command, std::string_view input)
{
    const Fd given = memoryFile(input);
    Pipe output = makePipe();
    Child program({std::move(command), desktopEnvironment({}), {given.get(), output.writer.get()}});
    output.writer.close();
    std::string printed = readUpTo(output.reader.get(), mebibyte);
    if (program.wait() != 0)
        throw Problem("The guest lacks a working base64 or sha1sum.");
    return printed;
}

std::string bigEndian32(size_t number)
{
    const uint32_t swapped = htonl(static_cast<uint32_t>(number));
    return {reinterpret_cast<const char *>(&swapped), sizeof swapped};
}

/// Appends to the store in its own format, JKS, since keytool takes half a minute on an emulated CPU. The last entry of
/// a name wins, so an earlier authority is replaced.
void trustInJava(const std::string &encoded)
{
    using namespace std::string_literals;
    constexpr size_t countOffset = 8;
    constexpr size_t digestSize = 20;
    std::string store = fileContent(javaStore);
    if (!store.starts_with("\xfe\xed\xfe\xed\0\0\0\2"s) || store.size() < countOffset + 4 + digestSize)
        return;
    uint32_t count = 0;
    std::memcpy(&count, &store[countOffset], sizeof count);
    store.replace(countOffset, sizeof count, bigEndian32(ntohl(count) + 1));
    const std::string certificate = outputOf({"base64", "--decode"}, encoded);
    // The kind of entry, its name, its date, and the certificate's type and length.
    store.replace(store.size() - digestSize, digestSize,
                  bigEndian32(2) + "\0\x08glovebox"s + std::string(8, '\0') + "\0\x05X.509"s +
                      bigEndian32(certificate.size()) + certificate);
    // The usual password in UTF-16, and the format's fixed phrase.
    const std::string digest = outputOf({"sha1sum"}, "\0c\0h\0a\0n\0g\0e\0i\0tMighty Aphrodite"s + store);
    for (size_t at = 0; at < digestSize; ++at)
        store += static_cast<char>(std::stoi(digest.substr(2 * at, 2), nullptr, 16));
    replaceFile(javaStore, store);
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
    if (const std::string previous = fileContent(authorityFile); !previous.empty()) {
        std::string bundle = fileContent(bundleFile);
        if (const size_t at = bundle.find(previous); at != std::string::npos)
            replaceFile(bundleFile, bundle.erase(at, previous.size()));
    }
    const Fd bundle(checked(open(bundleFile, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644), "open the bundle"));
    checked(writeAll(bundle.get(), certificate) ? 0 : -1, "add to the bundle");
    putFile(authorityFile, certificate);
    // Here it survives a run of update-ca-certificates.
    putFile("/usr/local/share/ca-certificates/glovebox-sandbox.crt", certificate);
    trustInChromium(base64Of(certificate));
    trustInJava(base64Of(certificate));
    return {};
}

} // namespace glovebox::helper
