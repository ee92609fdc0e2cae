#include "http/OpenSsl.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

namespace glovebox {

void OpenSslDeleter::operator()(BIO *bio) const
{
    BIO_free(bio);
}

void OpenSslDeleter::operator()(EVP_PKEY *key) const
{
    EVP_PKEY_free(key);
}

void OpenSslDeleter::operator()(SSL *session) const
{
    SSL_free(session);
}

void OpenSslDeleter::operator()(SSL_CTX *context) const
{
    SSL_CTX_free(context);
}

void OpenSslDeleter::operator()(X509 *certificate) const
{
    X509_free(certificate);
}

QString takeOpenSslError()
{
    const char *reason = ERR_reason_error_string(ERR_get_error());
    ERR_clear_error();
    return reason ? reason : "the peer hung up";
}

} // namespace glovebox
