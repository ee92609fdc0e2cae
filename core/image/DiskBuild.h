#pragma once

#include "base/Worker.h"
#include "image/FileLock.h"
#include "image/ImageCache.h"
#include "image/ImageStore.h"

namespace glovebox {

class BuildMonitor;

/// One run of vm-templates/build-disk, under the build lock.
struct DiskBuild {
    ImageCache cache;
    Recipe recipe;
    bool useCachedLayers = true;
    std::shared_ptr<FileLock> lock;
    ProgressHandler onProgress;
    CancelToken cancel;
    SetupNetwork setupNetwork;

    /// The object and the worker must outlive the task.
    Task<Result<std::shared_ptr<const Image>>> run(Worker *worker) const;

private:
    QString folder() const;
    QString newLayerFile(size_t index) const;

    /// Returns how many layers come from the cache.
    Result<size_t> stage() const;
    Task<Result<>> runScript(BuildMonitor *monitor) const;
    void keepLayers(size_t first, size_t end) const;
};

/// Removes what a build that was killed has left, unless another has begun since. It blocks.
void clearAbandonedBuild(const Home &home);

} // namespace glovebox
