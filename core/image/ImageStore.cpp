#include "image/ImageStore.h"

#include "base/Ids.h"
#include "image/DiskBuild.h"
#include "image/SavedTemplates.h"

#include <list>

namespace glovebox {

namespace {

using ImageResult = Result<std::shared_ptr<const Image>>;

/// A build, and the callers that wait for it.
struct SharedBuild {
    Completion<ImageResult> result;
    CancelToken cancel;
    std::list<ProgressHandler> callers;
    std::optional<BuildProgress> latest;

    void report(const BuildProgress &progress)
    {
        latest = progress;
        for (const ProgressHandler &caller : callers)
            caller(progress);
    }
};

Failure buildCancelled(const QString &name)
{
    return failure(ErrorKind::Cancelled, "The build of %1 was cancelled.", name);
}

TemplateInfo describeTemplate(const Home &home, const ImageCache &cache, const QString &name)
{
    TemplateInfo info{.name = name, .builtIn = builtInTemplateNames(home).contains(name)};
    const auto recipe = loadRecipe(home, name);
    if (recipe) {
        info.description = visibleText(recipe->templates.back().description);
        info.extends = recipe->templates.back().extends;
    } else {
        info.problem = recipe.error().message;
    }
    if (isPlainName(name))
        cache.describe(info, recipe ? &*recipe : nullptr);
    else
        info.name = visibleText(name);
    return info;
}

std::vector<TemplateInfo> describeTemplates(const Home &home, const ImageCache &cache)
{
    const QStringList builtIn = builtInTemplateNames(home);
    const QStringList own = userTemplateNames(home);
    QStringList names = builtIn + own + cache.builtNames();
    names.removeDuplicates();
    std::vector<TemplateInfo> templates;
    for (const QString &name : names) {
        templates.push_back(describeTemplate(home, cache, name));
        if (builtIn.contains(name) && own.contains(name)) {
            templates.push_back({.name = name,
                                 .problem = formatted("%1/%2 has the name of a built-in template. Rename the folder.",
                                                      visibleText(home.templates()), name)});
        }
    }
    const SavedTemplates saved(home);
    for (const QString &name : saved.names()) {
        templates.push_back(saved.describe(name));
        if (builtIn.contains(name) || own.contains(name))
            templates.back().problem = "Another template has the name of this saved one, and hides it.";
    }
    return templates;
}

} // namespace

/// Its coroutines keep it alive, so the store can be destroyed at any time.
struct ImageStore::State : std::enable_shared_from_this<State> {
    explicit State(Home folders) : home(std::move(folders)), cache(home.images()), saved(home) {}

    Task<ImageResult> obtain(QString name, bool afresh, ProgressHandler onProgress, CancelToken cancel);
    Task<> runShared(QString key, Recipe recipe, bool afresh, std::shared_ptr<SharedBuild> shared);
    Task<ImageResult> build(Recipe recipe, bool afresh, std::shared_ptr<SharedBuild> shared);
    Task<Result<std::shared_ptr<FileLock>>> lock(std::function<void()> onWait, Milliseconds timeout,
                                                 CancelToken cancel);

    /// A folder of the same name comes first.
    bool isSaved(const QString &name) const { return saved.names().contains(name) && !checkTemplateName(home, name); }

    Home home;
    ImageCache cache;
    SavedTemplates saved;
    Worker savedWorker;
    Worker worker{2};
    std::map<QString, std::shared_ptr<SharedBuild>> builds;
    SetupNetwork setupNetwork;
    /// Also those that were cancelled and have yet to end.
    int runningBuilds = 0;
    Notifier buildEnded;
    bool isShutDown = false;
};

Task<ImageResult> ImageStore::State::obtain(QString name, bool afresh, ProgressHandler onProgress, CancelToken cancel)
{
    const auto self = shared_from_this();
    if (isSaved(name) && afresh)
        co_return badInput("%1 was saved from a sandbox or imported, so it cannot be built again.", name);
    if (isSaved(name))
        co_return co_await savedWorker.run([&] { return saved.open(name); });
    GB_CO_LET(const Recipe recipe, co_await worker.run([&] { return loadRecipe(home, name); }));
    if (!afresh) {
        if (auto image = co_await worker.run([&] { return cache.open(recipe); }))
            co_return image;
    }
    if (cancel.isCancelled() || isShutDown)
        co_return buildCancelled(name);

    const QString key = formatted("%1 %2 %3", name, recipe.hash, afresh);
    const bool isFirst = !builds.contains(key) || builds[key]->cancel.isCancelled();
    if (isFirst)
        builds[key] = std::make_shared<SharedBuild>();
    const auto shared = builds[key];
    const auto caller = shared->callers.insert(shared->callers.end(), onProgress ? onProgress : [](const auto &) {});
    if (isFirst)
        detach(runShared(key, recipe, afresh, shared));
    else if (shared->latest)
        (*caller)(*shared->latest);

    const std::optional<ImageResult> result = co_await shared->result.waitFor(noTimeout, cancel);
    shared->callers.erase(caller);
    if (result)
        co_return *result;
    if (shared->callers.empty()) {
        shared->cancel.cancel();
        std::ignore = co_await shared->result.wait();
    }
    co_return buildCancelled(name);
}

Task<> ImageStore::State::runShared(QString key, Recipe recipe, bool afresh, std::shared_ptr<SharedBuild> shared)
{
    const auto self = shared_from_this();
    ++runningBuilds;
    const ImageResult result = co_await build(std::move(recipe), afresh, shared);
    --runningBuilds;
    buildEnded.notify();
    if (const auto found = builds.find(key); found != builds.end() && found->second == shared)
        builds.erase(found);
    if (result && shared->latest)
        shared->report({"Done", 1});
    shared->result.complete(result);
}

Task<ImageResult> ImageStore::State::build(Recipe recipe, bool afresh, std::shared_ptr<SharedBuild> shared)
{
    const auto sayWaiting = [shared] { shared->report({"Waiting for another build", 0}); };
    GB_CO_LET(const auto held, co_await lock(sayWaiting, noTimeout, shared->cancel));
    QString parts;
    if (!afresh) {
        if (auto image = co_await worker.run([&] { return cache.open(recipe); }))
            co_return image;
        parts = co_await worker.run([&] { return cache.findDisk(recipe); });
    }
    ImageResult image;
    if (parts.isEmpty()) {
        const DiskBuild disk{cache,          recipe,      !afresh, held, std::bind_front(&SharedBuild::report, shared),
                             shared->cancel, setupNetwork};
        image = co_await disk.run(&worker);
    } else {
        image = co_await worker.run([&] { return cache.add(recipe, parts); });
    }
    if (image)
        co_await worker.run([&] { cache.sweep(recipe.name); });
    co_return image;
}

Task<Result<std::shared_ptr<FileLock>>> ImageStore::State::lock(std::function<void()> onWait, Milliseconds timeout,
                                                                CancelToken cancel)
{
    constexpr Milliseconds interval = 100ms;
    GB_CO_TRY(cache.prepare());
    for (Milliseconds waited{};; waited += interval) {
        auto held = FileLock::tryAcquire(cache.workFolder(), FileLock::Mode::Exclusive);
        if (held || held.error().kind != ErrorKind::Refused)
            co_return held;
        if (waited >= timeout)
            co_return failure("An image is being built. Try again when that is done.");
        if (waited == 0ms && onWait)
            onWait();
        if (!co_await sleepFor(interval, cancel))
            co_return failure(ErrorKind::Cancelled, "The build was cancelled before it began.");
    }
}

ImageStore::ImageStore(Home home) : m_state(std::make_shared<State>(std::move(home))) {}

ImageStore::~ImageStore()
{
    for (const auto &[key, shared] : m_state->builds)
        shared->cancel.cancel();
}

void ImageStore::setSetupNetwork(SetupNetwork network)
{
    m_state->setupNetwork = std::move(network);
}

Task<> ImageStore::shutDown()
{
    const auto state = m_state;
    state->isShutDown = true;
    for (const auto &[key, shared] : state->builds)
        shared->cancel.cancel();
    co_await state->buildEnded.waitUntil([state] { return state->runningBuilds == 0; });
}

Task<std::vector<TemplateInfo>> ImageStore::list()
{
    const auto state = m_state;
    co_return co_await state->worker.run([&] { return describeTemplates(state->home, state->cache); });
}

Task<ImageResult> ImageStore::ensure(QString name, ProgressHandler onProgress, CancelToken cancel)
{
    return m_state->obtain(std::move(name), false, std::move(onProgress), std::move(cancel));
}

Task<ImageResult> ImageStore::rebuild(QString name, ProgressHandler onProgress, CancelToken cancel)
{
    return m_state->obtain(std::move(name), true, std::move(onProgress), std::move(cancel));
}

Task<Result<>> ImageStore::remove(QString name)
{
    const auto state = m_state;
    if (state->isSaved(name))
        co_return co_await state->savedWorker.run([&] { return state->saved.remove(name); });
    const QStringList built = co_await state->worker.run([&] { return state->cache.builtNames(); });
    if (!built.contains(name))
        co_return checkTemplateName(state->home, name);
    GB_CO_LET(const auto held, co_await state->lock({}, 2s, {}));
    co_return co_await state->worker.run([&] { return state->cache.remove(name); });
}

Task<Result<>> ImageStore::save(Recipe recipe, QString parts)
{
    const auto state = m_state;
    GB_CO_TRY(checkNewName(recipe.name));
    co_return co_await state->savedWorker.run([&] { return state->saved.add(recipe, parts); });
}

Result<> ImageStore::checkNewName(const QString &name) const
{
    if (!isPlainName(name))
        return badInput("%1 cannot name a template. Use only a-z, 0-9, \"-\" and \"_\".", inQuotes(name));
    return checkName(name) ? badInput("There is a template named %1 already.", name) : Result<>();
}

Result<> ImageStore::checkName(const QString &name) const
{
    return checkTemplateName(m_state->home, name, m_state->saved.names());
}

} // namespace glovebox
