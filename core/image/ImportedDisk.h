#pragma once

#include "base/Worker.h"
#include "image/ImageStore.h"
#include "vm/Hardware.h"

namespace glovebox {

/// Stands for the sandbox that a saved template came from.
inline constexpr auto importedOrigin = "import";

/// Set if the session, as in Image, is that of an imported disk or of one that descends from it.
std::optional<Hardware> hardwareIn(const QByteArray &session);

/// A disk that was made elsewhere, on its way to becoming a template. It arrives in parts, so that the engine opens no
/// path that a user names, and only qemu-img in the jail parses it.
class DiskImport {
public:
    struct Request {
        QString name;
        /// Of the file.
        qint64 size = 0;
        /// "bios", "uefi", or empty to go by the partition table.
        QString firmware;
        bool tpm = false;
        bool virtio = false;
    };

    /// `scratch` is an empty folder, which this lets go of off the event loop.
    DiskImport(Request request, std::shared_ptr<const QString> scratch);
    ~DiskImport();
    DiskImport(const DiskImport &) = delete;
    DiskImport &operator=(const DiskImport &) = delete;

    const Request &request() const { return m_request; }

    // The caller keeps this alive while one of these runs.
    /// Refuses what can be refused before the file is sent.
    Task<Result<>> begin(ImageStore *images);
    /// What is never written reads as zeros.
    Task<Result<>> write(qint64 offset, QByteArray untrusted);
    /// Waits for the writes that are under way. Later ones are the caller's to prevent.
    Task<Result<Hardware>> finish(ImageStore *images, CancelToken cancel);

private:
    Request m_request;
    std::shared_ptr<const QString> m_scratch;
    Worker m_writer;
};

} // namespace glovebox
