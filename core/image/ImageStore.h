#pragma once

#include "base/Async.h"
#include "base/Home.h"
#include "base/Result.h"
#include "image/BuildNeeds.h"
#include "image/Image.h"

#include <memory>
#include <vector>

namespace glovebox {

struct Recipe;

inline constexpr auto defaultTemplateName = "desktop";

/// Opens a proxy for set-up scripts on a Unix socket at this path, for as long as the result lives.
using SetupNetwork = std::function<Result<std::shared_ptr<QObject>>(const QString &socketPath)>;

/// The templates, and the images built from them. Several processes can share one images folder.
class ImageStore {
public:
    explicit ImageStore(Home home);
    /// Cancels the builds that are running.
    ~ImageStore();
    ImageStore(const ImageStore &) = delete;
    ImageStore &operator=(const ImageStore &) = delete;

    void setSetupNetwork(SetupNetwork network);

    /// Cancels the builds, and any later ones, and waits until they have cleared up.
    Task<> shutDown();

    Task<std::vector<TemplateInfo>> list();

    /// Builds the image if it is missing, damaged or out of date. Callers that want the same image share one build,
    /// which stops when the last of them cancels.
    Task<Result<std::shared_ptr<const Image>>> ensure(QString name, ProgressHandler onProgress, CancelToken cancel);

    /// Builds afresh, with Debian's current packages. VMs on the old image go on.
    Task<Result<std::shared_ptr<const Image>>> rebuild(QString name, ProgressHandler onProgress, CancelToken cancel);

    /// Deletes a template's images, unless one is in use. The template stays, unless it is a saved one.
    Task<Result<>> remove(QString name);

    /// As SavedTemplates::add().
    Task<Result<>> save(Recipe recipe, QString parts);
    /// Whether a saved template can have this name.
    Result<> checkNewName(const QString &name) const;

    /// NotFound, with the known names, unless there is such a template.
    Result<> checkName(const QString &name) const;

private:
    struct State;
    std::shared_ptr<State> m_state;
};

} // namespace glovebox
