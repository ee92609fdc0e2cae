#pragma once

#include "base/Worker.h"
#include "image/FileLock.h"
#include "image/ImageShelf.h"

namespace glovebox {

class BuildMonitor;

/// One run of vm-templates/build-disk, under the build lock.
struct DiskBuild {
    ImageShelf shelf;
    Recipe recipe;
    bool useCachedLayers = true;
    std::shared_ptr<FileLock> lock;
    ProgressHandler onProgress;
    CancelToken cancel;

    /// The object and the worker must outlive the task.
    Task<Result<std::shared_ptr<const Image>>> run(Worker *worker) const;

private:
    /// Subordinate ids write here, so it is open to all, inside a folder that is open to none.
    QString folder() const { return shelf.workFolder() + "/open"; }
    QString newLayerFile(size_t index) const;

    /// Returns how many layers come from the cache.
    Result<size_t> stage() const;
    Task<Result<>> runScript(BuildMonitor *monitor) const;
    void keepLayers(size_t first, size_t end) const;
    void clearFolder() const;
};

} // namespace glovebox
