#pragma once

#include "base/Async.h"
#include "base/OutputFile.h"
#include "exchange/SessionTimeline.h"
#include "record/Verification.h"

namespace glovebox {

// Each writes `path` whole or not at all, and blocks.

/// One event a line, as `log --json` prints them.
Result<> exportJsonLines(SessionReader &reader, const QString &path);
Result<> exportHar(SessionTimeline &timeline, const QString &path);
/// `signer` is what nameOfSigner() says.
Result<> exportReport(SessionTimeline &timeline, const Verification &verification, const QString &signer,
                      const QString &path);
/// The pictures go into `images` beside the file.
Result<> exportAtif(SessionTimeline &timeline, const QString &path);
/// The pictures go beside the file.
Result<> exportOsWorld(SessionTimeline &timeline, const QString &path);

/// The path's ending chooses MP4, Matroska or WebM.
Task<Result<>> exportVideo(SessionTimeline *timeline, QString path);

} // namespace glovebox
