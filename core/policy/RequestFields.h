#pragma once

#include "policy/Request.h"

namespace glovebox {

/// From a query or a URL-encoded form. "a[b]" is named "a.b".
Result<QList<Field>> formFields(const QByteArray &untrusted);

/// From a form, multipart or JSON body. Fails on whatever a server might read differently.
Result<QList<Field>> bodyFields(const QByteArray &contentType, const QByteArray &untrusted);

bool isSentAsNpmAudit(const Request &request, const QByteArray &contentType);

} // namespace glovebox
