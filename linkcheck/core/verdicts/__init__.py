"""What a reply says about its link: statuses, walls, soft 404s, parking, sign-ins and certificates."""
