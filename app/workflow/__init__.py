"""What users and other systems do with studies, reports and accounts."""
