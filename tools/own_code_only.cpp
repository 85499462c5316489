// A clang-tidy module whose one check finds nothing: it narrows the other checks to declarations
// outside system headers. They report nothing there anyway, yet walking Armadillo, Catch2 and the
// standard library takes four fifths of their time.
#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang-tidy/ClangTidyModuleRegistry.h>

namespace {

using namespace clang;

class OwnCodeOnly : public tidy::ClangTidyCheck {
 public:
  using ClangTidyCheck::ClangTidyCheck;

  void registerMatchers(ast_matchers::MatchFinder* finder) override {
    finder->addMatcher(ast_matchers::translationUnitDecl(), this);
  }

  // The translation unit is matched before anything in it is visited.
  void check(const ast_matchers::MatchFinder::MatchResult& result) override {
    const SourceManager& sources = *result.SourceManager;
    std::vector<Decl*> own;
    for (Decl* declaration : result.Context->getTranslationUnitDecl()->decls()) {
      const SourceLocation place = sources.getExpansionLoc(declaration->getLocation());
      if (place.isValid() && !sources.isInSystemHeader(place)) own.push_back(declaration);
    }
    result.Context->setTraversalScope(own);
  }
};

class Module : public tidy::ClangTidyModule {
  void addCheckFactories(tidy::ClangTidyCheckFactories& factories) override {
    factories.registerCheck<OwnCodeOnly>("propense-own-code-only");
  }
};

const tidy::ClangTidyModuleRegistry::Add<Module> registration("propense", "Propense's module");

}  // namespace
