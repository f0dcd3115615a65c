// RLDDM8 with non-centred people. Parameters are in the order of models.get("rlddm8").names.
data {
  int N;
  int S;
  array[S + 1] int ends; // 0, and then each person's last row
  array[N] int pair;     // from 1
  array[N] int choice;
  vector[N] reward;
  vector[N] rt;
  vector[N] trial;
  vector[14] low;        // limits of the flat priors on the means, and then the SDs
  vector[14] high;
}
transformed data {
  vector[N] log_trial = log(trial);
  int n_pairs = max(pair);
}
parameters {
  vector<lower=low, upper=high>[14] group;
  matrix[S, 7] z;
}
transformed parameters {
  matrix[S, 7] person = rep_matrix(group[1:7]', S) + diag_post_multiply(z, group[8:14]);
}
model {
  to_vector(z) ~ std_normal();
  for (s in 1:S) {
    int first = ends[s] + 1;
    int T = ends[s + 1] - ends[s];
    array[n_pairs, 2] real Q = rep_array(0.5, n_pairs, 2);
    array[2] real rates = {Phi(person[s, 7]), Phi(person[s, 6])};  // after a loss, after a win
    vector[T] lead;  // of the chosen option, which is taken to be the upper boundary
    vector[T] own_log_trial = segment(log_trial, first, T);
    for (t in 1:T) {
      int n = ends[s] + t;
      int c = choice[n] + 1;
      lead[t] = Q[pair[n], c] - Q[pair[n], 3 - c];
      Q[pair[n], c] += rates[1 + (reward[n] > 0)] * (reward[n] - Q[pair[n], c]);
    }
    vector[T] threshold = person[s, 1] * exp(person[s, 2] * own_log_trial);
    vector[T] ndt = person[s, 3] * exp(person[s, 4] * own_log_trial);
    target += wiener_lpdf(segment(rt, first, T) | threshold, ndt, 0.5, person[s, 5] * lead);
  }
}
