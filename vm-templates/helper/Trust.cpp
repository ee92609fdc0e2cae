#include "Trust.h"

#include <cstdio>
#include <mutex>

namespace glovebox::helper {

namespace {

/// The templates point Firefox and Node at this file, and everything else at the bundle.
constexpr auto authorityFile = "/etc/ssl/certs/glovebox.pem";
constexpr auto bundleFile = "/etc/ssl/certs/ca-certificates.crt";

void replaceFile(const std::string &path, const std::string &content)
{
    putFile(path + ".new", content);
    checked(std::rename((path + ".new").c_str(), path.c_str()), "replace " + path);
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
    std::string bundle = fileContent(bundleFile);
    const std::string previous = fileContent(authorityFile);
    if (const size_t at = bundle.find(previous); at != std::string::npos)
        bundle.erase(at, previous.size());
    replaceFile(bundleFile, certificate + bundle);
    replaceFile(authorityFile, certificate);
    // Here it survives a run of update-ca-certificates.
    replaceFile("/usr/local/share/ca-certificates/glovebox-sandbox.crt", certificate);
    return {};
}

} // namespace glovebox::helper
