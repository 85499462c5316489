// VAE-PU (Na et al. 2020). An autoencoder gives each row a class code, and a label code that says
// whether it was labeled. A labeled row's class code, decoded with the label code of the unlabeled
// row whose class code is nearest, is a made-up hidden positive. A discriminator keeps those like
// the unlabeled rows, and a classifier keeps them positive.
#pragma once

#include "class_prior.hpp"

namespace propense::vae_pu {

struct Batch {
  Matrix labeled, unlabeled;
};

struct Settings {
  arma::uword columns;
  arma::uword units;
  arma::uword class_dimensions;
  arma::uword label_dimensions;
  float labeled_share;
  float prevalence;
  float noise_variance;  // of the decoder, in each column
};

// The weights of the losses that join the reconstruction error.
struct Terms {
  bool priors = false;
  float adversarial = 0;
  float label = 0;
};

// A draw from an encoder's Gaussians, and what it takes to differentiate through it.
struct Code {
  Perceptron::Trace trace;
  Gaussians q;
  Matrix deviation;  // of the draw from its mean
  Matrix value;

  Code(const Perceptron& encoder, Matrix input, Random& random)
      : trace(encoder.forward(std::move(input))) {
    const Matrix& output = trace.back();
    q = {output.head_rows(output.n_rows / 2),
         arma::clamp(output.tail_rows(output.n_rows / 2), -20, 8)};
    deviation = arma::exp(q.log_variance / 2);
    for (float& spread : deviation) spread *= static_cast<float>(random.normal());
    value = q.mean + deviation;
  }

  Gaussians no_slopes() const {
    const Matrix zeros(arma::size(value), arma::fill::zeros);
    return {zeros, zeros};
  }

  // The loss's derivative in the encoder's output, from those in q and in the draw.
  Matrix output_slopes(const Gaussians& in_q, const Matrix& in_value) const {
    return arma::join_cols(in_q.mean + in_value, in_q.log_variance + in_value % deviation / 2);
  }
};

// Each `add_..._gradient` leaves its result in the networks, for their next step.
class Generator {
 public:
  Generator(const Settings& settings, Random& random)
      : class_encoder(deep(settings, settings.columns, 2 * settings.class_dimensions), random),
        label_encoder(deep(settings, settings.columns + 1, 2 * settings.label_dimensions), random),
        decoder(
            deep(settings, settings.class_dimensions + settings.label_dimensions, settings.columns),
            random),
        label_reader({settings.label_dimensions, 1}, random),
        discriminator({settings.columns, settings.units, 1}, random),
        classifier(deep(settings, settings.columns, 1), random),
        settings_(settings) {}

  // One for each labeled row.
  Matrix hidden_positives(const Batch& batch, Random& random) const {
    const Encoded rows = encode(batch, random);
    return decoder(crossed_codes(rows, partners(rows)));
  }

  void fit_prior(const Batch& batch, Random& random) {
    const Encoded rows = encode(batch, random);
    prior_ = fit_class_prior(rows.of_class.q.mean, rows.is_labeled, rows.weight,
                             std::clamp(settings_.prevalence, 1e-4F, 1 - 1e-4F));
  }

  // For the encoders, the decoder and the label's reader. Returns the loss, and leaves in `made_up`
  // the hidden positives that it judged.
  float add_autoencoder_gradient(const Batch& batch, const Terms& terms, Random& random,
                                 Matrix& made_up) {
    const Encoded rows = encode(batch, random);
    const auto decoded = decoder.forward(arma::join_cols(rows.of_class.value, rows.of_label.value));
    const Matrix error = decoded.back() - rows.of_class.trace.front();
    const Matrix scaled_error = error.each_row() % (rows.weight / settings_.noise_variance);
    float loss = arma::dot(error, scaled_error) / 2;
    const Matrix in_codes = decoder.learn(decoded, scaled_error);
    Matrix in_class = in_codes.head_rows(settings_.class_dimensions);
    Matrix in_label = in_codes.tail_rows(settings_.label_dimensions);
    Gaussians in_class_q = rows.of_class.no_slopes();
    Gaussians in_label_q = rows.of_label.no_slopes();

    if (terms.priors) {
      loss += prior_.penalise(rows.of_class.q, rows.weight, in_class_q);
      const Gaussian standard{arma::zeros<arma::fvec>(in_label.n_rows),
                              arma::ones<arma::fvec>(in_label.n_rows)};
      loss += arma::dot(rows.weight, standard.divergence(rows.of_label.q));
      standard.add_slopes(rows.of_label.q, rows.weight, in_label_q);

      const auto read = label_reader.forward(rows.of_label.value);
      const Row z = read.back();
      loss += arma::dot(rows.weight, softplus(z) - rows.is_labeled % z);
      in_label += label_reader.learn(read, rows.weight % (sigmoid(z) - rows.is_labeled));

      const arma::uvec partner = partners(rows);
      const auto generated = decoder.forward(crossed_codes(rows, partner));
      made_up = generated.back();
      Matrix in_made_up;
      loss += judge(made_up, terms, in_made_up);
      const Matrix in_crossed = decoder.learn(generated, in_made_up);
      in_class.head_cols(partner.n_elem) += in_crossed.head_rows(in_class.n_rows);
      for (arma::uword i = 0; i < partner.n_elem; ++i) {
        in_label.col(partner[i]) += in_crossed.col(i).tail(in_label.n_rows);
      }
    }
    class_encoder.learn(rows.of_class.trace, rows.of_class.output_slopes(in_class_q, in_class));
    label_encoder.learn(rows.of_label.trace, rows.of_label.output_slopes(in_label_q, in_label));
    return loss;
  }

  // The log loss of telling unlabeled rows from made-up ones.
  void add_discriminator_gradient(const Matrix& unlabeled, const Matrix& made_up) {
    const auto real = discriminator.forward(unlabeled);
    discriminator.learn(real, (sigmoid(real.back()) - 1) / unlabeled.n_cols);
    const auto fake = discriminator.forward(made_up);
    discriminator.learn(fake, sigmoid(fake.back()) / made_up.n_cols);
  }

  // P(s=1) mean_P loss+ + hidden mean_G loss+ + max(0, P(s=0) mean_U loss- - hidden mean_G loss-),
  // where G is the made-up rows and `hidden` is the share pi - P(s=1).
  void add_classifier_gradient(const Batch& batch, const Matrix& made_up) {
    const auto p = classifier.forward(batch.labeled);
    const auto g = classifier.forward(made_up);
    const auto u = classifier.forward(batch.unlabeled);
    const float each_p = settings_.labeled_share / batch.labeled.n_cols;
    const float each_g = (settings_.prevalence - settings_.labeled_share) / made_up.n_cols;
    const float each_u = (1 - settings_.labeled_share) / batch.unlabeled.n_cols;
    classifier.learn(p, each_p * (sigmoid(p.back()) - 1));
    Row in_g = each_g * (sigmoid(g.back()) - 1);
    if (each_u * arma::accu(softplus(u.back())) >= each_g * arma::accu(softplus(g.back()))) {
      classifier.learn(u, each_u * sigmoid(u.back()));
      in_g -= each_g * sigmoid(g.back());
    }
    classifier.learn(g, in_g);
  }

  Perceptron class_encoder, label_encoder, decoder;
  Perceptron label_reader;  // reads s off the label code, which is what puts it there
  Perceptron discriminator, classifier;

 private:
  // The labeled rows of a batch, and then the unlabeled ones.
  struct Encoded {
    arma::uword labeled;
    Row is_labeled;
    Row weight;  // gives each part its share of the table
    Code of_class, of_label;
  };

  static std::vector<arma::uword> deep(const Settings& settings, arma::uword inputs,
                                       arma::uword outputs) {
    return {inputs, settings.units, settings.units, outputs};
  }

  Encoded encode(const Batch& batch, Random& random) const {
    const Matrix x = arma::join_rows(batch.labeled, batch.unlabeled);
    Row s(x.n_cols, arma::fill::zeros);
    s.head(batch.labeled.n_cols).ones();
    const Row weight = s * (settings_.labeled_share / batch.labeled.n_cols) +
                       (1 - s) * ((1 - settings_.labeled_share) / batch.unlabeled.n_cols);
    return {batch.labeled.n_cols, s, weight, Code(class_encoder, x, random),
            Code(label_encoder, arma::join_cols(x, s), random)};
  }

  // For each labeled row, the unlabeled one with the nearest class code.
  static arma::uvec partners(const Encoded& rows) {
    const Matrix& codes = rows.of_class.value;
    const Matrix others = codes.tail_cols(codes.n_cols - rows.labeled);
    Matrix distances = -2 * others.t() * codes.head_cols(rows.labeled);  // less a row's own norm
    distances.each_col() += arma::sum(arma::square(others), 0).t();
    return arma::index_min(distances, 0).t() + rows.labeled;
  }

  static Matrix crossed_codes(const Encoded& rows, const arma::uvec& partner) {
    return arma::join_cols(rows.of_class.value.head_cols(rows.labeled),
                           rows.of_label.value.cols(partner));
  }

  // The discriminator's log loss if the rows were real, and the classifier's sigmoid loss if they
  // were positive. Writes the derivatives in the rows.
  float judge(const Matrix& made_up, const Terms& terms, Matrix& slopes) const {
    const auto realism = discriminator.forward(made_up);
    const float each = 1.0F / made_up.n_cols;
    float loss = terms.adversarial * each * arma::accu(softplus(-realism.back()));
    slopes =
        discriminator.pull_back(realism, terms.adversarial * each * (sigmoid(realism.back()) - 1));
    if (terms.label == 0) return loss;
    const auto verdict = classifier.forward(made_up);
    const Row y = sigmoid(verdict.back());
    slopes += classifier.pull_back(verdict, terms.label * each * (y % (y - 1)));
    return loss + terms.label * each * arma::accu(1 - y);
  }

  Settings settings_;
  ClassPrior prior_;
};

}  // namespace propense::vae_pu
