repo:
  namespace: stripecast
