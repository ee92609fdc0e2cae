#pragma once

#include <openssl/types.h>

#include <QString>

#include <memory>

namespace glovebox {

struct OpenSslDeleter {
    void operator()(BIO *bio) const;
    void operator()(EVP_PKEY *key) const;
    void operator()(SSL *session) const;
    void operator()(SSL_CTX *context) const;
    void operator()(X509 *certificate) const;
};

template <typename T>
using OpenSslPointer = std::unique_ptr<T, OpenSslDeleter>;

/// Takes the reason for the latest failure off OpenSSL's queue.
QString takeOpenSslError();

} // namespace glovebox
